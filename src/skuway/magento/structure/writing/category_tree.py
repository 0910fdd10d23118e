"""Finding, adding, moving and removing categories."""

from typing import NamedTuple

from skuway.magento.structure.writing.editor import Editor
from skuway.product.message import Message
from skuway.product.structure import name_key
from skuway.product.structure_change import CATEGORY
from skuway.product.values import refusal

TABLE = "catalog_category_entity"


class Node(NamedTuple):
    ids: tuple[int, ...]
    """From the top of the tree, which lies above the root categories, down to this category."""

    @property
    def id(self) -> int:
        return self.ids[-1]

    @property
    def level(self) -> int:
        return len(self.ids) - 1

    @property
    def path(self) -> str:
        return "/".join(map(str, self.ids))

    @property
    def ancestors(self) -> "list[Node]":
        return [Node(self.ids[:length]) for length in range(1, len(self.ids))]


TOP = Node((1,))


def by_id(editor: Editor, category_id: int) -> Node:
    row = editor.find(TABLE, {"entity_id": category_id}, "path")
    if row is None or category_id == TOP.id:
        cause = Message("The shop has no category with the id %(id)s.", id=category_id)
        raise refusal("unknown_category", "path", cause)
    return Node(tuple(map(int, row["path"].split("/"))))


def name_of(editor: Editor, node: Node) -> str:
    name_id = editor.context.category_attributes["name"].id
    key = {"entity_id": node.id, "attribute_id": name_id, "store_id": 0}
    row = editor.find(f"{TABLE}_varchar", key, "value")
    return str(row["value"] or "") if row else ""


def find_child(editor: Editor, parent: Node, name: str) -> Node | None:
    """Of two children with one name, the older is found."""
    rows = editor.connection.rows(
        "SELECT c.entity_id, v.value FROM {catalog_category_entity} c"
        " JOIN {catalog_category_entity_varchar} v ON v.entity_id = c.entity_id"
        " WHERE c.path LIKE ? AND c.parent_id = ? AND v.attribute_id = ? AND v.store_id = 0"
        " ORDER BY 1",
        f"{parent.path}/%",
        parent.id,
        editor.context.category_attributes["name"].id,
    )
    key = name_key(name)
    found = (id_ for id_, other in rows if name_key(other or "") == key)
    return next((Node((*parent.ids, id_)) for id_ in found), None)


def with_descendants(editor: Editor, node: Node) -> list[Node]:
    """Return a category and all below it, each after its parent."""
    rows = editor.connection.rows(
        "SELECT path FROM {catalog_category_entity} WHERE path LIKE ? ORDER BY level, entity_id",
        f"{node.path}/%",
    )
    return [node, *(Node(tuple(map(int, path.split("/")))) for (path,) in rows)]


def add_child(editor: Editor, parent: Node) -> Node:
    _, attribute_set = editor.entity_type(CATEGORY)
    category_id = editor.add(
        TABLE,
        {
            "attribute_set_id": attribute_set,
            "parent_id": parent.id,
            "path": "",
            "position": editor.next_position(TABLE, "position", {"parent_id": parent.id}),
            "level": parent.level + 1,
            "children_count": 0,
        },
    )
    node = Node((*parent.ids, category_id))
    editor.put(TABLE, {"entity_id": category_id}, {"path": node.path})
    _count_in_ancestors(editor, node, 1)
    return node


def move_branch(editor: Editor, node: Node, parent: Node) -> Node:
    """Put a category, with all below it, last under another. Return it in its new place."""
    if node.level == 1:
        raise refusal("bad_move", "parent", Message("A root category cannot be moved."))
    if node.id in parent.ids:
        cause = Message("A category cannot be moved under itself.")
        raise refusal("bad_move", "parent", cause)

    moved, branch = Node((*parent.ids, node.id)), with_descendants(editor, node)
    position = editor.next_position(TABLE, "position", {"parent_id": parent.id})
    editor.put(TABLE, {"entity_id": node.id}, {"parent_id": parent.id, "position": position})
    for one in branch:
        placed = Node((*parent.ids, *one.ids[node.level :]))
        editor.put(TABLE, {"entity_id": one.id}, {"path": placed.path, "level": placed.level})
    _count_in_ancestors(editor, node, -len(branch))
    _count_in_ancestors(editor, moved, len(branch))
    editor.note("parent", name_of(editor, node.ancestors[-1]), name_of(editor, parent))
    return moved


def product_ids(editor: Editor, node: Node) -> list[int]:
    """Return the products of a category and of all below it."""
    rows = editor.connection.rows(
        "SELECT DISTINCT product_id FROM {catalog_category_product} WHERE category_id IN ?",
        [one.id for one in with_descendants(editor, node)],
    )
    return [id_ for (id_,) in rows]


def remove_branch(editor: Editor, node: Node) -> list[int]:
    """Remove a category and all below it, and return their ids. Their products stay."""
    if any(store.root_category_id == node.id for store in editor.context.stores):
        cause = Message("This is the root category of a store.")
        raise refusal("root_in_use", "path", cause, Message("Give the store another root first."))

    ids = [one.id for one in with_descendants(editor, node)]
    editor.connection.delete(TABLE, "entity_id", ids)
    editor.has_written = True
    _count_in_ancestors(editor, node, -len(ids))
    return ids


def _count_in_ancestors(editor: Editor, node: Node, count: int) -> None:
    editor.connection.execute(
        "UPDATE {catalog_category_entity} SET children_count = children_count + ?"
        " WHERE entity_id IN ?",
        count,
        node.ids[:-1],
    )
