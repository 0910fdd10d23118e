"""The paths under which a store view shows a category's products."""

from skuway.magento.database.connection import Connection
from skuway.product.slug import slug
from skuway.product.structure import CategoryNode, Store, Structure


class CategoryPaths:
    def __init__(self, connection: Connection, structure: Structure) -> None:
        self._structure = structure
        self._keys = _category_values(connection, "varchar", "url_key")
        self._anchors = _category_values(connection, "int", "is_anchor")
        self._found: dict[tuple[int, int], dict[int, str]] = {}

    def of(self, category_id: int, store: Store) -> dict[int, str]:
        """Return the paths of a category and of the anchors above it, by their ids."""
        if (category_id, store.id) not in self._found:
            self._found[category_id, store.id] = self._paths(category_id, store)
        return self._found[category_id, store.id]

    def _paths(self, category_id: int, store: Store) -> dict[int, str]:
        line: list[CategoryNode] = []
        node = self._structure.category(category_id)
        while node:
            line.insert(0, node)
            node = self._structure.category(node.parent_id)
        if not line or line[0].id != store.root_category_id:
            return {}

        paths, steps = {}, []
        for node in line[1:]:
            key = self._keys.get((node.id, store.id)) or self._keys.get((node.id, 0))
            steps.append(str(key or slug(node.path[-1]) or node.id))
            is_anchor = self._anchors.get((node.id, store.id), self._anchors.get((node.id, 0)))
            if node.id == category_id or is_anchor:
                paths[node.id] = "/".join(steps)
        return paths


def _category_values(
    connection: Connection, backend: str, code: str
) -> dict[tuple[int, int], str | int | None]:
    rows = connection.rows(
        f"SELECT entity_id, store_id, value FROM {{catalog_category_entity_{backend}}}"
        " JOIN {eav_attribute} USING (attribute_id) WHERE attribute_code = ?",
        code,
    )
    return {(id_, store_id): value for id_, store_id, value in rows}
