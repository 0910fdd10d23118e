"""Making, listing and removing mappings, and the list of terms that block products."""

import json
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import delete, func, select

from skuway.formats.cells import split_path
from skuway.hub.catalog.rows import json_text
from skuway.hub.catalog.structure import current_structure, reaches_shop, refresh_structure
from skuway.hub.catalog.tables import waiting
from skuway.hub.catalog.waiting import nudge_waiting
from skuway.hub.intake.mapping.tables import blocks, mappings
from skuway.hub.intake.mapping.terms import Choice, Target, Term, TermKind, choices, find
from skuway.hub.intake.sources import all_sources
from skuway.magento.destination import open_destination
from skuway.product import values
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.values import refusal, shown
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import now

CREATABLE = (TermKind.OPTION, TermKind.CATEGORY)

_MATCHES = 3
_LIKENESS = 0.6


class Mapping(Struct):
    source: str
    kind: TermKind
    attribute: str
    value: str
    target: Target
    """The shop's id or code. Null: the value is left out."""
    label: str | None
    """The target's name in the shop. Null also where the shop no longer has it."""
    who: str
    at: datetime


class UnknownValue(Struct):
    source: str
    kind: TermKind
    attribute: str
    value: str
    products: int
    """How many products wait for it."""
    example_sku: str
    matches: list[Choice]
    """The closest things in the shop, the best first."""


def unknown_values(tenant: Tenant, limit: int = 200, offset: int = 0) -> list[UnknownValue]:
    """List what products wait for, the term that blocks most first."""
    term = (blocks.c.source, blocks.c.kind, blocks.c.attribute, blocks.c.value_key)
    blocked = func.count(blocks.c.sku_key.distinct())
    query = (
        select(*term[:3], func.min(blocks.c.value), blocked, func.min(blocks.c.sku_key))
        .filter_by(tenant=tenant.name)
        .group_by(*term)
        .order_by(blocked.desc(), *term)
    )
    with tenant.database.read() as connection:
        rows = connection.execute(query.limit(limit).offset(offset)).all()

    found = []
    for source, kind, attribute, value, count, sku in rows:
        matches = _closest(current_structure(tenant), Term(TermKind(kind), value, attribute))
        found.append(UnknownValue(source, TermKind(kind), attribute, value, count, sku, matches))
    return found


def count_waiting(tenant: Tenant) -> tuple[int, int]:
    """Return how many products wait, and for how many terms."""
    term = (blocks.c.source, blocks.c.kind, blocks.c.attribute, blocks.c.value_key)
    terms = select(*term).filter_by(tenant=tenant.name).distinct().subquery()
    products = select(func.count(blocks.c.sku_key.distinct())).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        return (
            connection.execute(products).scalar_one(),
            connection.execute(select(func.count()).select_from(terms)).scalar_one(),
        )


def list_mappings(tenant: Tenant) -> list[Mapping]:
    query = select(mappings).filter_by(tenant=tenant.name).order_by(*mappings.primary_key)
    with tenant.database.read() as connection:
        rows = connection.execute(query).all()

    labels: dict[tuple[str, str], dict[Target, str]] = {}
    found = []
    for row in rows:
        kind, target = TermKind(row.kind), json.loads(row.target)
        if (kind, row.attribute) not in labels:
            known = choices(current_structure(tenant), kind, row.attribute)
            labels[kind, row.attribute] = {choice.target: choice.label for choice in known}
        label = labels[kind, row.attribute].get(target)
        found.append(
            Mapping(row.source, kind, row.attribute, row.value, target, label, row.who, row.at)
        )
    return found


def set_mapping(tenant: Tenant, source: str, term: Term, target: str | int | None, who: str) -> int:
    """Map a term to the shop's id or name, or with None leave it out. Raises Refused.

    Return how many products waited for it. They go on by themselves.
    """
    structure = current_structure(tenant)
    term = _checked(tenant, source, term, structure)
    resolved = None if target is None else _resolved(structure, term, target)

    key = _key(tenant, source, term)
    row = key | {"value": term.value, "target": json_text(resolved), "who": who, "at": now()}
    blocked = select(func.count(blocks.c.sku_key.distinct())).filter_by(**key)
    with tenant.database.write() as connection:
        nudge_waiting(tenant, waiting.c.id.in_(select(blocks.c.waiting_id).filter_by(**key)))
        upsert(connection, mappings, [row])
        count = connection.execute(blocked).scalar_one()
        connection.execute(delete(blocks).filter_by(**key))
    return count


def create_in_shop(tenant: Tenant, source: str, term: Term, name: str | None, who: str) -> int:
    """Make an option or a category, named as the term unless `name` is given, and map to it."""
    structure = current_structure(tenant)
    term = _checked(tenant, source, term, structure)
    name = values.text("name", (name or term.value).strip())
    if term.kind not in CREATABLE or not reaches_shop(tenant):
        cause = Message(
            "This %(kind)s cannot be created from here.", kind=Message(term.kind.replace("_", " "))
        )
        raise refusal(
            "cannot_create", "kind", cause, Message("Create it in Magento, then map to it.")
        )
    if name == term.value and name.isdigit() and source == "logidav":
        cause = Message(
            "%(name)s is the supplier's id, which is no name for customers to see.",
            name=shown(name),
        )
        raise refusal("name_needed", "name", cause, Message("Give it a name."))

    with open_destination(tenant.shop) as shop:
        if term.kind is TermKind.OPTION:
            (target,) = shop.create_options(structure.attributes[term.attribute], [name])
        else:
            (target,) = shop.create_categories([_under_a_root(structure, split_path(name))])

    with tenant.database.read() as connection:
        blocked = select(func.count(blocks.c.sku_key.distinct()))
        count = connection.execute(blocked.filter_by(**_key(tenant, source, term))).scalar_one()
    refresh_structure(tenant)
    set_mapping(tenant, source, term, target, who)
    return count


def remove_mapping(tenant: Tenant, source: str, term: Term) -> None:
    with tenant.database.write() as connection:
        if not connection.execute(
            delete(mappings).filter_by(**_key(tenant, source, term))
        ).rowcount:
            raise refusal(
                "unknown_mapping",
                "value",
                Message("%(value)s has no mapping.", value=shown(term.value)),
            )


def _key(tenant: Tenant, source: str, term: Term) -> dict[str, Any]:
    return {
        "tenant": tenant.name,
        "source": source,
        "kind": term.kind.value,
        "attribute": term.attribute,
        "value_key": term.key,
    }


def _checked(tenant: Tenant, source: str, term: Term, structure: Structure) -> Term:
    sources = [one.name for one in all_sources(tenant)]
    if source not in sources:
        cause = Message("There is no source %(source)s.", source=shown(source))
        raise refusal(
            "unknown_source",
            "source",
            cause,
            Message("There are %(sources)s.", sources=", ".join(sources)),
        )
    if not term.key or "\0" in term.value:
        raise refusal(
            "bad_value", "value", Message("The supplier's value is empty, or is not text.")
        )
    if term.kind is not TermKind.OPTION:
        return Term(term.kind, term.value.strip())

    if attribute := structure.attribute(term.attribute):
        return Term(term.kind, term.value.strip(), attribute.code)
    cause = Message("The shop has no attribute %(attribute)s.", attribute=shown(term.attribute))
    raise refusal("unknown_attribute", "attribute", cause, Message("Name the option's attribute."))


def _resolved(structure: Structure, term: Term, target: str | int) -> Target:
    found = find(structure, replace(term, value=str(target)), id_first=isinstance(target, int))
    if found is None:
        labels = [choice.label for choice in choices(structure, term.kind, term.attribute)]
        cause = Message(
            "The shop has no %(kind)s %(target)s.",
            kind=Message(term.kind.replace("_", " ")),
            target=shown(target),
        )
        raise refusal("unknown_target", "target", cause, values.choices(labels))
    return found


def _closest(structure: Structure, term: Term) -> list[Choice]:
    def own_name(text: str) -> str:
        """Categories are compared without their parents, which most of them share."""
        return (text.rpartition("/")[2] if term.kind is TermKind.CATEGORY else text).casefold()

    by_name: dict[str, list[Choice]] = {}
    for choice in choices(structure, term.kind, term.attribute):
        by_name.setdefault(own_name(choice.label), []).append(choice)

    # "Dark red" and "Red" are alike to a person, however little they are to difflib.
    wanted = own_name(term.value)
    names = [word for word in wanted.split() if word in by_name]
    names += get_close_matches(wanted, by_name, _MATCHES, _LIKENESS)
    return [choice for name in dict.fromkeys(names) for choice in by_name[name]][:_MATCHES]


def _under_a_root(structure: Structure, path: tuple[str, ...]) -> tuple[str, ...]:
    """A path that starts at no root category would make one that no store view shows."""
    if structure.category(path[:1]):
        return path
    roots = (structure.category(one.root_category_id) for one in structure.stores if one.is_default)
    return next(((*root.path, *path) for root in roots if root), path)
