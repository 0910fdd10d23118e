"""Elements of XML and members of JSON in one form, gathered a record at a time."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol, TypeAlias

from msgspec import Struct

from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

NodePath: TypeAlias = tuple[str, ...]

_CONTEXT_NODES = 1_000
"""What is kept of an element that stands around records, such as a product around variants."""
_DELAY_RECORDS = 500
_DELAY_CHARACTERS = 4 * limits.MEGABYTE


class Node(Struct):
    """An array of JSON is its member repeated, as it would be in XML."""

    name: str
    attributes: dict[str, str]
    content: "list[Node | str]"

    @property
    def local_name(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def children(self) -> "list[Node]":
        return [part for part in self.content if isinstance(part, Node)]

    @property
    def text(self) -> str:
        """The text that stands directly in it. A JSON number stays a NumberCell."""
        content = self.content
        if len(content) == 1 and isinstance(only := content[0], str):
            return only.strip() if type(only) is str else only
        return "".join(part for part in content if isinstance(part, str)).strip()


class Record(NamedTuple):
    node: Node
    ancestors: tuple[Node, ...]
    """From the root down, each without the records in it."""


class Builder(Protocol):
    """What a parser calls."""

    def start(self, name: str, attributes: dict[str, str]) -> None: ...

    def data(self, text: str) -> None: ...

    def end(self) -> None: ...


class _Open(Struct):
    node: Node
    path: NodePath
    nodes: int = 1
    characters: int = 0
    holds_records: bool = False


class Records:
    """Builds the records of a document, and keeps little else."""

    def __init__(self, name: str, is_record: Callable[[NodePath], bool]) -> None:
        self._name = name
        self._is_record = is_record
        self._around: list[_Open] = []
        self._inside: list[Node] = []
        self._ready: deque[tuple[Record, int]] = deque()
        self._ready_characters = self._characters = self._nodes = self._count = 0
        self._holders: set[NodePath] = set()
        self._empty: Counter[NodePath] = Counter()

    def read(self, parsing: Iterator[None]) -> Iterator[Record]:
        """Records are held back a while, since an ancestor's values may come after them."""
        ready = self._ready
        for _ in parsing:
            while len(ready) > _DELAY_RECORDS or self._ready_characters > _DELAY_CHARACTERS:
                record, characters = ready.popleft()
                self._ready_characters -= characters
                yield record
        while ready:
            yield ready.popleft()[0]

    def without_records(self) -> tuple[str, int] | None:
        """Name and count the elements that hold no record, though others like them do."""
        paths = [path for path in self._empty if path in self._holders]
        return (path[-1], self._empty[path]) if (path := min(paths, key=len, default=())) else None

    def start(self, name: str, attributes: dict[str, str]) -> None:
        node, inside = Node(name, attributes, []), self._inside
        if inside:
            inside[-1].content.append(node)
            inside.append(node)
            self._nodes += 1
            if attributes:
                self._characters += sum(map(len, attributes.values()))
            if self._nodes > limits.PRODUCT_VALUES or self._characters > limits.PRODUCT_BYTES:
                raise self._too_large()
        elif self._is_record(path := (*self._around[-1].path, name) if self._around else (name,)):
            inside.append(node)
            self._characters = sum(map(len, attributes.values()))
            self._nodes = 0
        else:
            self._around.append(_Open(node, path, 1, sum(map(len, attributes.values()))))
        check_depth(len(inside) + len(self._around), self._name)

    def data(self, text: str) -> None:
        if self._inside:
            self._inside[-1].content.append(text)
            self._characters += len(text) + 8
            if self._characters > limits.PRODUCT_BYTES:
                raise self._too_large()
        elif self._around:
            around = self._around[-1]
            is_between_records = around.holds_records and text.isspace()
            if around.characters < limits.CELL_CHARACTERS and not is_between_records:
                around.node.content.append(text)
                around.characters += len(text)

    def end(self) -> None:
        if not self._inside:
            self._end_around(self._around.pop())
            return

        node = self._inside.pop()
        if not self._inside:
            self._count += 1
            size = self._characters + 100 * self._nodes
            self._ready.append((Record(node, tuple(one.node for one in self._around)), size))
            self._ready_characters += size
            for around in self._around:
                around.holds_records = True

    def _end_around(self, ended: _Open) -> None:
        if ended.holds_records:
            if len(self._holders) < limits.COLUMNS:
                self._holders.add(ended.path)
            return
        if ended.nodes > 1 and (ended.path in self._empty or len(self._empty) < limits.COLUMNS):
            self._empty[ended.path] += 1

        parent = self._around[-1] if self._around and ended.path not in self._holders else None
        if (
            parent
            and parent.nodes + ended.nodes <= _CONTEXT_NODES
            and parent.characters + ended.characters < limits.CELL_CHARACTERS
        ):
            parent.node.content.append(ended.node)
            parent.nodes += ended.nodes
            parent.characters += ended.characters

    def _too_large(self) -> Unreadable:
        cause = Message(
            "A record is larger than %(megabytes)s MB, or has more than %(values)s values.",
            megabytes=limits.PRODUCT_BYTES // limits.MEGABYTE,
            values=f"{limits.PRODUCT_VALUES:,}",
        )
        remedy = Message("Check which element the supplier's mapping takes for a product.")
        origin = Origin(self._name, self._count + 1, "item")
        return Unreadable(Problem("item_too_large", cause, remedy, origin=origin))


def check_depth(depth: int, name: str) -> None:
    if depth > limits.XML_DEPTH:
        cause = Message(
            "The XML is nested more than %(depth)s levels deep.", depth=limits.XML_DEPTH
        )
        raise Unreadable(Problem("too_deep", cause, origin=Origin(name)))
