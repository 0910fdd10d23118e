"""Creating, changing, moving and deleting a category."""

from datetime import UTC, datetime

from skuway.magento.schema import VALUE_TYPES
from skuway.magento.structure.writing import category_product_urls, invalidation, places
from skuway.magento.structure.writing import category_tree as tree
from skuway.magento.structure.writing import category_urls as urls
from skuway.magento.structure.writing.category_images import IMAGE
from skuway.magento.structure.writing.category_tree import Node
from skuway.magento.structure.writing.editor import Cells, Editor
from skuway.product.change import ADMIN, Action, Value
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.slug import slug
from skuway.product.structure import Attribute, Scope, Store, name_key
from skuway.product.structure_change import CategoryChange
from skuway.product.values import normalise, refusal, shown

Renamed = dict[tuple[int, str], str]
"""The new names of categories, by parent id and by the name that their file's paths use."""

_OF_A_NEW_CATEGORY: Cells = {"is_active": 1, "include_in_menu": 1, "is_anchor": 1}
_NAME_AND_URL = ("name", "url_key", "url_path")


def write_category(editor: Editor, change: CategoryChange, renamed: Renamed) -> Result:
    """Missing parents are made too. A name other than the path's last renames the category."""
    values = _checked_values(editor, change)
    node: Node | None
    if change.id is None and change.parent_id is not None and not change.path:
        node, parent = None, tree.by_id(editor, change.parent_id)
        name = last = str(values[ADMIN].get("name") or "")
        _refuse_namesake(editor, node, parent, name)
    elif change.id is None:
        *above, last = change.path
        parent = find_or_create(editor, tuple(above), renamed)
        name = str(values[ADMIN].get("name") or last)
        node = tree.find_child(editor, parent, last) or tree.find_child(editor, parent, name)
    else:
        node = tree.by_id(editor, change.id)
        parent, last = node.ancestors[-1], tree.name_of(editor, node)
        name = str(values[ADMIN].get("name") or last)

    is_new = node is None
    if node is None:
        node = tree.add_child(editor, parent)
        values[ADMIN] = _with_defaults(editor, node, name, values[ADMIN])
    elif change.action is Action.REPLACE:
        # If the new image cannot be fetched, keep the present one.
        lacks_image = any(problem.field == IMAGE for problem in change.problems)
        values = _with_the_rest_cleared(editor, values, (IMAGE,) if lacks_image else ())

    old = node
    new_parent = parent if change.parent_id is None else tree.by_id(editor, change.parent_id)
    if new_parent != parent or name_key(name) != name_key(last):
        _refuse_namesake(editor, node, new_parent, name)
    if new_parent != parent:
        node = tree.move_branch(editor, node, new_parent)

    if change.position is not None:
        editor.put(tree.TABLE, {"entity_id": node.id}, {"position": change.position}, field="*")
    if change.place is not None:
        siblings = {"parent_id": new_parent.id}
        ids = list(places.positions(editor, tree.TABLE, "position", siblings))
        ids = places.placed(ids, node.id, change.place)
        places.renumber(editor, tree.TABLE, "position", siblings, ids)
    _write(editor, node, values, is_new)
    if node != old:
        _follow_move(editor, old, node)
    if name != last:
        renamed[parent.id, name_key(last)] = name
    return Result.CREATED if is_new else Result.UPDATED


def find_or_create(editor: Editor, path: tuple[str, ...], renamed: Renamed) -> Node:
    node = tree.TOP
    for name in path:
        child = tree.find_child(editor, node, name)
        if child is None and (new_name := renamed.get((node.id, name_key(name)))):
            child = tree.find_child(editor, node, new_name)
        if child is None:
            child = tree.add_child(editor, node)
            _write(editor, child, {ADMIN: _with_defaults(editor, child, name.strip(), {})}, True)
        node = child
    return node


def delete_category(editor: Editor, change: CategoryChange) -> bool:
    node = _find(editor, change)
    if node is None:
        return False

    product_ids = tree.product_ids(editor, node)
    ids = tree.remove_branch(editor, node)
    urls.remove_rewrites(editor, ids, editor.context.stores)
    category_product_urls.write(editor, node.ancestors if product_ids else ())
    invalidation.products_regrouped(editor, product_ids)
    if len(ids) > 1:
        editor.warn(
            "branch_deleted",
            "path",
            Message("The %(count)s categories below it go too.", count=len(ids) - 1),
        )
    return True


def _find(editor: Editor, change: CategoryChange) -> Node | None:
    if change.id is not None:
        exists = editor.find(tree.TABLE, {"entity_id": change.id})
        return tree.by_id(editor, change.id) if exists else None

    node: Node | None = tree.TOP
    for name in change.path:
        node = node and tree.find_child(editor, node, name)
    return node


def _refuse_namesake(editor: Editor, node: Node | None, parent: Node, name: str) -> None:
    """Files name a category by its path, which must lead to one."""
    if tree.find_child(editor, parent, name) not in (None, node):
        cause = Message("Its parent would have two categories named %(name)s.", name=shown(name))
        raise refusal("name_taken", "name", cause, Message("Rename one of them."))


def _follow_move(editor: Editor, old: Node, new: Node) -> None:
    """Bring the URL rewrites and the indexes in line with a category's new place."""
    branch = tree.with_descendants(editor, new)
    left = [one for one in urls.stores_of(editor, old) if one not in urls.stores_of(editor, new)]
    urls.remove_rewrites(editor, [one.id for one in branch], left)
    urls.write_rewrites(editor, new)

    changed = sorted({*old.ancestors} ^ {*new.ancestors})
    has_new_root = old.ids[1] != new.ids[1]
    category_product_urls.write(editor, [*changed, *(branch if has_new_root else ())])
    invalidation.category_moved(editor, old, new)
    invalidation.products_regrouped(editor, tree.product_ids(editor, new))


def _write(editor: Editor, node: Node, values: dict[str, Cells], is_new: bool) -> None:
    noted = len(editor.differences)
    for store_code, cells in values.items():
        store = editor.context.store(store_code)
        for code, value in cells.items():
            attribute = editor.context.category_attributes[code]
            for target in _stores_that_hold(editor, attribute, store):
                key = {"entity_id": node.id, "attribute_id": attribute.id, "store_id": target.id}
                editor.put_value(f"{tree.TABLE}_{attribute.backend}", key, value, code, target.code)

    fields = {difference.field for difference in editor.differences[noted:]}
    if "url_key" in fields:
        urls.write_rewrites(editor, node)
    if "is_anchor" in fields and not is_new:
        category_product_urls.write(editor, [node])
    if not is_new and not fields.isdisjoint(("is_active", "is_anchor")):
        invalidation.products_regrouped(editor, tree.product_ids(editor, node))
    if editor.has_written:
        now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")
        editor.put(tree.TABLE, {"entity_id": node.id}, {"updated_at": now})
        invalidation.category_written(editor, node, fields, is_new)


def _stores_that_hold(editor: Editor, attribute: Attribute, store: Store) -> list[Store]:
    if attribute.scope is Scope.WEBSITE:
        return [one for one in editor.context.stores if one.website_id == store.website_id]
    return [store]


def _with_defaults(editor: Editor, node: Node, name: str, cells: Cells) -> Cells:
    url_key = cells.get("url_key") or urls.free_url_key(editor, node, name)
    return {**_OF_A_NEW_CATEGORY, **cells, "name": name, "url_key": url_key}


def _with_the_rest_cleared(
    editor: Editor, values: dict[str, Cells], kept: tuple[str, ...]
) -> dict[str, Cells]:
    """Clear all that is not named. The name and the URL stay, since links lead there."""
    cleared: Cells = {
        code: None
        for code, attribute in editor.context.category_attributes.items()
        if attribute.backend in VALUE_TYPES and code not in (*_NAME_AND_URL, *kept)
    }
    return {
        store.code: {
            **cleared,
            **(_OF_A_NEW_CATEGORY if store.code == ADMIN else {"name": None}),
            **values.get(store.code, {}),
        }
        for store in editor.context.stores
    }


def _checked_values(editor: Editor, change: CategoryChange) -> dict[str, Cells]:
    checked: dict[str, dict[str, Value]] = {ADMIN: {}}
    for store_code, cells in change.values.items():
        store = editor.context.store(store_code)
        for code, value in cells.items():
            attribute = editor.context.category_attributes.get(code)
            if attribute is None or attribute.backend not in VALUE_TYPES or code == "url_path":
                cause = Message("A category has no such attribute to set: it is left out.")
                editor.warn("unknown_column", code, cause)
            elif attribute.scope is Scope.GLOBAL and store.code != ADMIN:
                checked[ADMIN].setdefault(code, _stored(editor, attribute, value))
            else:
                checked.setdefault(store.code, {})[code] = _stored(editor, attribute, value)

    for code in ("name", "url_key"):
        if checked[ADMIN].get(code, "kept") is None:
            raise refusal(
                "required", code, Message("A category cannot be without a %(code)s.", code=code)
            )
    return dict(checked)


def _stored(editor: Editor, attribute: Attribute, value: Value) -> Value:
    if value is None:
        return None
    if attribute.code == "landing_page":
        return _block_id(editor, str(value))
    if attribute.code == "url_key":
        if key := slug(str(value)):
            return key
        raise refusal(
            "bad_url_key",
            "url_key",
            Message("%(value)s has no letter or digit.", value=shown(value)),
        )

    if attribute.input == "multiselect":
        value = [part.strip() for part in str(value).split(",")]
    elif attribute.options and str(value).isdecimal() and not attribute.option(str(value)):
        value = int(str(value))

    value = normalise(attribute, value)
    if isinstance(value, list):
        return ",".join(map(str, value))
    if attribute.backend == "datetime" and attribute.input == "date":
        return f"{value} 00:00:00"
    return str(value) if attribute.backend in ("varchar", "text") else value


def _block_id(editor: Editor, reference: str) -> int:
    if "cms_block" in editor.context.tables:
        block_id = editor.live.value(
            "SELECT block_id FROM {cms_block} WHERE identifier = ? OR title = ? OR block_id = ?",
            reference,
            reference,
            int(reference) if reference.isdecimal() else 0,
        )
        if block_id:
            return int(block_id)
    cause = Message(
        "No CMS block has the identifier, title or id %(reference)s.", reference=shown(reference)
    )
    raise refusal("unknown_block", "landing_page", cause)
