"""Attribute sets, their groups, and an attribute's place in them."""

from hashlib import md5

from skuway.magento.structure.writing.editor import Cells, Editor
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.slug import slug
from skuway.product.structure import name_key
from skuway.product.structure_change import AttributeSetChange, Placement
from skuway.product.values import choices, refusal, shown

_SETS, _GROUPS, _MEMBERS = "eav_attribute_set", "eav_attribute_group", "eav_entity_attribute"


def write_set(editor: Editor, change: AttributeSetChange) -> Result:
    """A set never loses attributes here: Magento would drop its products' values with them."""
    entity_type, default_set = editor.entity_type(change.entity)
    position: Cells = {} if change.position is None else {"sort_order": change.position}

    set_id = _sets(editor, entity_type).get(name_key(change.name))
    is_new = set_id is None
    if set_id is None:
        base = change.based_on
        base_id = _set_id(editor, entity_type, base, "based_on") if base else default_set
        set_id = editor.add(
            _SETS, {"entity_type_id": entity_type, "attribute_set_name": change.name}
        )
        _copy_groups(editor, base_id, set_id)

    editor.put(_SETS, {"attribute_set_id": set_id}, position, field="*")
    for group in change.groups:
        _put_group(editor, set_id, group.name, group.settings)
    return Result.CREATED if is_new else Result.UPDATED


def delete_set(editor: Editor, change: AttributeSetChange) -> bool:
    entity_type, default_set = editor.entity_type(change.entity)
    set_id = _sets(editor, entity_type).get(name_key(change.name))
    if set_id is None:
        return False
    if set_id == default_set:
        raise refusal("default_set", None, Message("The default attribute set cannot be deleted."))

    count = editor.live.value(
        f"SELECT COUNT(*) FROM {{{change.entity}_entity}} WHERE attribute_set_id = ?", set_id
    )
    if count:
        cause = Message("The set is in use %(count)s times.", count=f"{count:,}")
        raise refusal("set_in_use", None, cause, Message("Move or delete its products first."))

    editor.remove(_SETS, {"attribute_set_id": set_id})
    return True


def place_attribute(
    editor: Editor, entity_type: int, attribute_id: int, placement: Placement
) -> int:
    """Put an attribute in a set, and return the set's id."""
    set_id = _set_id(editor, entity_type, placement.attribute_set, "attribute_set_name")
    key = {"attribute_set_id": set_id, "attribute_id": attribute_id}
    member = editor.find(_MEMBERS, key, "attribute_group_id")

    if placement.group:
        group_id = _put_group(editor, set_id, placement.group, {})
    else:
        group_id = member["attribute_group_id"] if member else _main_group(editor, set_id)

    cells = {"attribute_group_id": group_id}
    if member is None or member["attribute_group_id"] != group_id:
        editor.note(f"set {placement.attribute_set}", None, placement.group or "added")
        cells["sort_order"] = editor.next_position(_MEMBERS, "sort_order", cells)
    if placement.position is not None:
        cells["sort_order"] = placement.position

    editor.put(_MEMBERS, key, cells, if_new={"entity_type_id": entity_type})
    return set_id


def keep_only_in(editor: Editor, attribute_id: int, set_ids: list[int]) -> None:
    for set_id, name in editor.connection.rows(
        "SELECT attribute_set_id, attribute_set_name FROM {eav_entity_attribute}"
        " JOIN {eav_attribute_set} USING (attribute_set_id)"
        " WHERE attribute_id = ? AND attribute_set_id NOT IN ?",
        attribute_id,
        set_ids,
    ):
        editor.note(f"set {name}", "member", None)
        editor.remove(_MEMBERS, {"attribute_set_id": set_id, "attribute_id": attribute_id})


def _sets(editor: Editor, entity_type: int) -> dict[str, int]:
    return {name_key(name): id_ for name, id_ in _named_sets(editor, entity_type).items()}


def _named_sets(editor: Editor, entity_type: int) -> dict[str, int]:
    rows = editor.connection.rows(
        "SELECT attribute_set_name, attribute_set_id FROM {eav_attribute_set}"
        " WHERE entity_type_id = ? ORDER BY 2",
        entity_type,
    )
    return dict(rows)


def _set_id(editor: Editor, entity_type: int, name: str, field: str) -> int:
    if set_id := _sets(editor, entity_type).get(name_key(name)):
        return set_id
    remedy = choices(list(_named_sets(editor, entity_type)))
    raise refusal(
        "unknown_attribute_set",
        field,
        Message("%(name)s is not an attribute set.", name=shown(name)),
        remedy,
    )


def _copy_groups(editor: Editor, base_id: int, set_id: int) -> None:
    columns = "attribute_group_name, attribute_group_code, tab_group_code, sort_order, default_id"
    editor.connection.execute(
        f"INSERT INTO {{eav_attribute_group}} (attribute_set_id, {columns})"
        f" SELECT ?, {columns} FROM {{eav_attribute_group}} WHERE attribute_set_id = ?",
        set_id,
        base_id,
    )
    editor.connection.execute(
        "INSERT INTO {eav_entity_attribute}"
        " (entity_type_id, attribute_set_id, attribute_group_id, attribute_id, sort_order)"
        " SELECT m.entity_type_id, copy.attribute_set_id, copy.attribute_group_id,"
        " m.attribute_id, m.sort_order FROM {eav_entity_attribute} m"
        " JOIN {eav_attribute_group} base ON base.attribute_group_id = m.attribute_group_id"
        " JOIN {eav_attribute_group} copy ON copy.attribute_group_code = base.attribute_group_code"
        " WHERE base.attribute_set_id = ? AND copy.attribute_set_id = ?",
        base_id,
        set_id,
    )


def _put_group(editor: Editor, set_id: int, name: str, settings: Cells) -> int:
    in_set = {"attribute_set_id": set_id}
    key: Cells = {**in_set, "attribute_group_name": name}
    if_new: Cells = {}
    if not editor.find(_GROUPS, key):
        editor.note("group", None, name)
        if_new = {
            # Magento's rule for a name that has no Latin spelling.
            "attribute_group_code": slug(name) or md5(name.lower().encode()).hexdigest(),
            "sort_order": editor.next_position(_GROUPS, "sort_order", in_set),
        }
    return editor.put(_GROUPS, key, settings, if_new=if_new, field=f"group {name} *")


def _main_group(editor: Editor, set_id: int) -> int:
    group_id = editor.connection.value(
        "SELECT attribute_group_id FROM {eav_attribute_group} WHERE attribute_set_id = ?"
        " ORDER BY default_id DESC, sort_order",
        set_id,
    )
    return group_id or _put_group(editor, set_id, "General", {})
