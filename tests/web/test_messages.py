"""Every Message has its French. A failure prints the entries to add under `web/stored_texts`."""

import ast
import re

import pytest
from babel.messages.extract import extract_from_file

from skuway.hub.intake.mapping.terms import TermKind
from skuway.product.encoding import from_json, to_json, to_stored_json
from skuway.product.message import Message, joined
from skuway.product.problem import Origin, Problem
from skuway.runtime.jobs.control import ALLOWED_STATES
from skuway.runtime.jobs.records import get_job
from skuway.runtime.jobs.tables import State
from skuway.web.catalogs import message_translations
from skuway.web.features import WEB
from skuway.web.translation import translate_sentence
from tests.support.installations import run_due_work
from tests.web.jobs.sample_jobs import enqueue
from tests.web.test_french import entry_for

SOURCE = WEB.parent
ONLY_IN_ENGLISH = re.compile(
    "(cli|demo|web|runtime/(migrations|settings|notify/alerts)|magento/(sandbox|database/schema))"
)
NO_OPTION = Message("%(value)s is not an option.", value='"Split it. 5% %(value)s"')


def test_our_words_turn_french_and_the_users_stay():
    problem = Problem(
        "unknown_option", NO_OPTION, Message("Give it one."), origin=Origin("a.csv", 3)
    )

    stored = from_json(to_stored_json(problem), Problem)

    assert stored == problem
    assert translate_sentence(str(stored), "fr") == (
        'a.csv, ligne 3: "Split it. 5% %(value)s" n’est pas une option. Donnez-lui-en un.'
    )
    assert translate_sentence(str(stored), "en") == f"a.csv, row 3: {NO_OPTION} Give it one."


def test_programs_read_a_problem_as_plain_english():
    assert from_json(to_json(Problem("x", NO_OPTION)), dict) == {"code": "x", "cause": NO_OPTION}


def test_a_text_stored_without_its_template_shows_in_english():
    earlier = from_json(to_json(Problem("unknown_option", NO_OPTION)), Problem)

    assert translate_sentence(earlier.cause, "fr") == NO_OPTION


def test_a_masked_secret_is_not_kept_among_the_values():
    cause = Message("%(value)s is not an option.", value="https://example.com/a.jpg?token=abc")

    stored = to_stored_json(Problem("x", joined(["Image:", cause])))

    assert "abc" not in stored
    assert translate_sentence(from_json(stored, Problem).cause, "fr").endswith("une option.")


def test_a_jobs_title_comes_back_with_its_template(tenant):
    job_id = enqueue(tenant, Message("Load %(name)s", name="Products.jsonl"))

    assert translate_sentence(get_job(tenant, job_id).title, "fr") == "Charger Products.jsonl"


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


def test_every_message_has_its_french():
    written = [
        text
        for path in sorted(SOURCE.rglob("*.py"))
        for _line, text, _comments, _context in extract_from_file("python", path, {"Message": None})
    ]
    words = [*State, *ALLOWED_STATES, *(kind.replace("_", " ") for kind in TermKind)]

    known = message_translations("fr")
    missing = [entry_for(text) for text in dict.fromkeys(written + words) if not known.get(text)]

    assert len(written) > 500
    if missing:
        pytest.fail("\n".join(["No French for:\n", *missing]), pytrace=False)


def test_every_sentence_below_the_web_app_is_a_message():
    plain = [
        f"{path.relative_to(SOURCE)}: {text}"
        for path in sorted(SOURCE.rglob("*.py"))
        if not ONLY_IN_ENGLISH.match(path.relative_to(SOURCE).as_posix())
        for text in plain_texts(ast.parse(path.read_text(encoding="utf-8")))
        if re.fullmatch(r'[A-Z"{].* [a-z].*\.', text.strip())
    ]

    assert plain == []


def plain_texts(node):
    """All but docstrings, logs and programmers' errors, with {} where an f-string has a value."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Assert():
            return
        case ast.Call(func=ast.Attribute(value=ast.Name(id="log"))):
            return
        case ast.Call(func=ast.Name(id="Message" | "RuntimeError" | "TypeError"), keywords=values):
            for value in values:
                yield from plain_texts(value)
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from plain_texts(child)
