import json
from decimal import Decimal
from io import BytesIO

import pytest

from skuway.formats.json_items import read_items
from skuway.product import limits
from skuway.product.problem import Unreadable


class Trickle(BytesIO):
    """Gives a byte at a time, so that every place is the end of a chunk."""

    def read(self, size):
        return super().read(1)


def fault(content, **options):
    with pytest.raises(Unreadable) as error:
        list(read_items(BytesIO(content), "input.json", **options))
    return error.value.problem.code


def test_fractions_stay_exact_and_a_byte_order_mark_is_passed_over():
    items = read_items(BytesIO(b'\xef\xbb\xbf [{"price": 0.1}, 2]'), "input.json")
    assert list(items) == [{"price": Decimal("0.1")}, 2]


def test_a_file_that_stops_anywhere_is_cut_short():
    whole = '[{"name": "Été \\" ]", "on": true, "price": -1.5e2}]'.encode()
    assert {fault(whole[:end]) for end in range(1, len(whole))} == {"cut_short"}


@pytest.mark.parametrize(
    "content", [b"[1,,2]", b"[1] x", b'{"a": 1}', b"[NaN]", b"[1e99999999999999999999]"]
)
def test_a_fault_that_more_bytes_cannot_cure_is_told_apart(content):
    assert fault(content) == "bad_json"


def test_brackets_inside_strings_are_no_nesting():
    items = [{"text": '\\"[{' * 50 + "\\"}, "[" * 50]
    assert list(read_items(Trickle(json.dumps(items).encode()), "input.json")) == items


def test_each_limit_has_its_refusal(monkeypatch):
    monkeypatch.setattr(limits, "PRODUCT_BYTES", 100_000)
    assert fault(b"[" * (limits.JSON_DEPTH + 1)) == "too_deep"
    assert fault(b"[1, 2, 3]", max_items=2) == "too_many_items"
    assert fault(b'["' + b"x" * 300_000 + b'"]') == "item_too_large"


def test_the_size_limit_is_on_an_item_and_not_on_the_file(monkeypatch):
    monkeypatch.setattr(limits, "PRODUCT_BYTES", 100_000)
    content = json.dumps(["x" * 1000] * 500).encode()
    assert len(list(read_items(BytesIO(content), "input.json"))) == 500


def test_an_array_inside_an_object_comes_with_the_members_on_both_sides():
    content, others = b'{"a": 1, "products": [{"b": 2}], "c": "d"}', {}
    items = read_items(BytesIO(content), "input.json", within="products", others=others)
    assert (list(items), others) == ([{"b": 2}], {"a": 1, "products": [], "c": "d"})


def test_another_encoding_is_refused_unless_it_is_named():
    content = '["Été"]'.encode("cp1252")
    assert fault(content) == "wrong_encoding"
    assert list(read_items(BytesIO(content), "input.json", encoding="cp1252")) == ["Été"]
