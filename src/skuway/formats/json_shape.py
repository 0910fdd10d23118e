"""The limits on nesting and on values, checked on JSON's bytes before a parser builds anything."""

from itertools import accumulate

from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

_STEP_BYTES = 64 * 1024
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_DEPTH_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


class Shape:
    """Follows the brackets and commas that stand outside strings."""

    def __init__(self, origin: Origin) -> None:
        self.depth = 0
        self.item_depth = 0
        """The depth between two items."""
        self._origin = origin
        self._values_in_item = 0
        self._in_string = False
        self._open_escape = b""

    def follow(self, content: bytes) -> None:
        """Take the next bytes, and raise Unreadable if they pass a limit."""
        for start in range(0, len(content), _STEP_BYTES):
            self._step(content[start : start + _STEP_BYTES])

    def _step(self, chunk: bytes) -> None:
        chunk = (self._open_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._open_escape = b"\\" if chunk.endswith(b"\\") else b""
        # Two quotes in a row change nothing, and most strings have become that.
        pieces = chunk.translate(None, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')
        marks = b"".join(pieces[self._in_string :: 2])
        brackets = marks.replace(b",", b"")
        self._in_string ^= len(pieces) % 2 == 0

        depths = list(accumulate(map(_DEPTH_STEPS.__getitem__, brackets), initial=self.depth))
        self.depth = depths[-1]
        if max(depths) > limits.JSON_DEPTH:
            cause = Message(
                "The JSON is nested more than %(json_depth)s levels deep.",
                json_depth=limits.JSON_DEPTH,
            )
            raise Unreadable(Problem("too_deep", cause, origin=self._origin))

        if min(depths) <= self.item_depth:
            self._values_in_item = 0
        self._values_in_item += len(marks) - len(brackets)
        if self._values_in_item > limits.PRODUCT_VALUES:
            cause = Message(
                "An item has more than %(product_values)s values.",
                product_values=f"{limits.PRODUCT_VALUES:,}",
            )
            raise Unreadable(Problem("item_too_large", cause, origin=self._origin))
