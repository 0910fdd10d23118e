import ast
import re

import pytest

from skuway.web.features import WEB
from skuway.web.sentences import PLACEHOLDER, messages
from skuway.web.translation import translate_sentence
from tests.support.installations import run_due_work
from tests.web.jobs.sample_jobs import enqueue

PACKAGES = ["checks", "formats", "hub", "images", "magento", "product", "shop", "undo"]


@pytest.mark.parametrize(
    ("english", "french"),
    [
        ("The product has no name. Give it one.", "Le produit n’a pas de nom. Donnez-lui-en un."),
        ('"Split it. 5% Off" is not an option.', '"Split it. 5% Off" n’est pas une option.'),
        ("a.csv, row 3: The file is empty.", "a.csv, ligne 3: Le fichier est vide."),
        ("Nobody wrote this. Split it.", "Nobody wrote this. Découpez-le."),
        ("Job 7 is finished.", "La tâche 7 est terminée."),
        ("Load Products.jsonl", "Charger Products.jsonl"),
        ("Load it some other way.", "Load it some other way."),
    ],
)
def test_our_words_turn_french_and_the_users_stay(english, french):
    assert translate_sentence(english, "fr") == french
    assert translate_sentence(english, "en") == english


def test_a_refusal_is_in_the_browsers_language_unless_another_was_chosen(client):
    french = {"Accept-Language": "de-DE,fr-CH;q=0.8,en;q=0.5"}

    assert client.get("/api/jobs/7", headers=french).json()["message"] == "La tâche 7 n’existe pas."

    chosen = french | {"Cookie": "skuway_language=en"}
    assert client.get("/api/jobs/7", headers=chosen).json()["message"] == "There is no job 7."


def test_a_feature_has_its_own_french_for_a_word_that_others_use(make_client, tenant):
    job_id = enqueue(tenant, "sofas.csv")
    run_due_work(tenant)
    admin = make_client(tenant, "admin")
    admin.headers["Accept-Language"] = "fr"

    assert "Créés" in admin.get(f"/jobs/{job_id}").text
    assert "Création" in admin.get("/access").text


def test_nine_in_ten_causes_and_remedies_have_their_french():
    """A new one reads in English until it is added under `web/stored_texts/fr/`."""
    known = {PLACEHOLDER.sub("{}", english).replace("%%", "%") for english in messages("fr")}
    written = {
        text.strip()
        for package in PACKAGES
        for path in (WEB.parent / package).rglob("*.py")
        for text in texts_in(ast.parse(path.read_text(encoding="utf-8")))
        if re.fullmatch(r'[A-Z"{].* [a-z].*\.', text.strip())
    }

    missing = sorted(written - known)

    assert len(written) > 300
    assert len(missing) < len(written) / 10, "\n".join(missing)


def texts_in(node):
    """Every text but docstrings, with {} where an f-string puts a value."""
    match node:
        case ast.Expr(value=ast.Constant()):
            return
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from texts_in(child)
