import pytest

from skuway.product.slug import slug


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Щётка для обуви", "schjotka-dlja-obuvi"),
        ("Большой ящик", "bol-shoj-jaschik"),
        ("Βάζο λουλουδιών", "bazo-louloudion"),
        ("שולחן עץ", "wvlhn-ec"),
        ("Tapis 2m² Nº5 ™", "tapis-2m-n-5-tm"),
        ("Fête &amp; Größe", "fete-and-grosse"),
    ],
)
def test_a_key_is_spelled_as_magento_spells_it(text, key):
    assert slug(text) == key


@pytest.mark.parametrize(
    ("text", "key"), [("São João", "sao-joao"), ("लाल कुर्सी", "lal-kursi"), ("Șezlong", "sezlong")]
)
def test_letters_that_magento_drops_stay_in_their_words(text, key):
    assert slug(text) == key
