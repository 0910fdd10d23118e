"""An XML or JSON file, and which of its elements are the products."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from skuway.formats.documents.flattening import KEY, Flattened, ListCell
from skuway.formats.documents.json_parsing import TOP, parse_json
from skuway.formats.documents.nodes import Builder, Node, NodePath, Record, Records, check_depth
from skuway.formats.documents.xml_parsing import parse_xml

ANY = "*"

_SAMPLE_SIBLINGS = 20
_SAMPLE_NAMES = 300
_SAMPLE_NODES = 100_000
_SAMPLE_CHARACTERS = 100


class Document(NamedTuple):
    path: Path
    name: str
    is_xml: bool
    encoding: str = "utf-8"

    def parse(self, builder: Builder) -> Iterator[None]:
        parse = parse_xml if self.is_xml else parse_json
        with self.path.open("rb") as file:
            yield from parse(file, self.name, builder, self.encoding)

    def read(self, records: Records) -> Iterator[Record]:
        return records.read(self.parse(records))

    def records(self, pattern: str) -> Records:
        """`pattern` is a name or the end of a path, or several: `offers/offer`, `item|entry`."""
        endings = [
            [_plain(step) for step in one.strip("/").split(separator)]
            for one in pattern.split("|")
            for separator in ("/", ".")
        ]
        # JSON's outermost value is a record only if the pattern names it.
        skip = 0 if self.is_xml or pattern.startswith(TOP) else 1

        @lru_cache(maxsize=1000)
        def is_record(path: NodePath) -> bool:
            return any(_ends_with(path[skip:], steps) for steps in endings)

        return Records(self.name, is_record)

    def find_records(self, test: Callable[[list[str]], int]) -> str | None:
        """Return the pattern of the elements whose single values pass the test best."""
        sample = _Sample(self.name)
        for _ in self.parse(sample):
            if sample.nodes >= _SAMPLE_NODES:
                break

        best, best_score = None, (0, False, 0, 0)
        for path, nodes, is_repeated in _groups([sample.root], (), self.is_xml):
            columns = {name for node in nodes[:_SAMPLE_SIBLINGS] for name in _singles(node)}
            sureness = test([KEY, *columns] if path[-1] == ANY else list(columns))
            score = (sureness, is_repeated, sum(map(_leaves, nodes)), len(path))
            if sureness and score > best_score:
                best, best_score = path, score
        if best is None:
            return None
        return "/".join(best if self.is_xml or len(best) == 1 else best[1:])


class _Sample:
    """Builds a document with only the first few of each element's children."""

    def __init__(self, name: str) -> None:
        self.root = Node("", {}, [])
        self.nodes = 0
        self._name = name
        self._open = [(self.root, Counter[str]())]
        self._skipped_depth = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        parent, seen = self._open[-1]
        if self._skipped_depth or seen[name] >= _SAMPLE_SIBLINGS or len(seen) >= _SAMPLE_NAMES:
            self._skipped_depth += 1
            return
        check_depth(len(self._open), self._name)
        seen[name] += 1
        self.nodes += 1
        cut = {key: value[:_SAMPLE_CHARACTERS] for key, value in attributes.items()}
        parent.content.append(node := Node(name, cut, []))
        self._open.append((node, Counter()))

    def data(self, text: str) -> None:
        node = self._open[-1][0]
        if not self._skipped_depth and not node.content and text.strip():
            node.content.append(text[:_SAMPLE_CHARACTERS])

    def end(self) -> None:
        if self._skipped_depth:
            self._skipped_depth -= 1
        else:
            self._open.pop()


def _groups(
    parents: list[Node], path: NodePath, is_xml: bool
) -> Iterator[tuple[NodePath, list[Node], bool]]:
    """Yield the nodes at each path, and whether a parent has several."""
    by_name: dict[str, list[Node]] = {}
    for child in (child for parent in parents for child in parent.children):
        by_name.setdefault(child.name, []).append(child)

    if not is_xml and len(parents) == 1 and _are_keyed(children := parents[0].children):
        by_name = {ANY: children}
    for name, nodes in by_name.items():
        if any(node.children or node.attributes for node in nodes):
            yield (*path, name), nodes, len(nodes) > len(parents)
            yield from _groups(nodes, (*path, name), is_xml)


def _are_keyed(nodes: list[Node]) -> bool:
    """Tell `{"A": {"qty": 1}, "B": {"qty": 2}}`: different names, and alike inside."""
    if len(nodes) < 2 or len({node.name for node in nodes}) < len(nodes):
        return False
    return bool(set.intersection(*({child.name for child in node.children} for node in nodes)))


def _singles(node: Node) -> list[str]:
    """Name the columns of which a node has one value, as a product has one SKU."""
    flattened = Flattened(node)
    repeated = tuple(f"{name}/" for name in _repeated(node, ""))
    cells = {name: one for name, one in flattened.cells.items() if not name.startswith(repeated)}
    cells |= flattened.named_cells
    return [name for name, cell in cells.items() if not isinstance(cell, ListCell)]


def _repeated(node: Node, prefix: str) -> Iterator[str]:
    counts = Counter(child.name for child in node.children)
    yield from (prefix + name for name, count in counts.items() if count > 1)
    for child in node.children:
        if counts[child.name] == 1:
            yield from _repeated(child, f"{prefix}{child.name}/")


def _leaves(node: Node) -> int:
    return len(node.attributes) + (sum(map(_leaves, node.children)) or 1)


def _ends_with(path: NodePath, steps: list[str]) -> bool:
    ends = zip(reversed(path), reversed(steps), strict=False)
    return len(path) >= len(steps) and all(step in (ANY, _plain(name)) for name, step in ends)


def _plain(name: str) -> str:
    return name.rpartition(":")[2].strip().lower()
