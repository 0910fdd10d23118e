"""The settings that are locked in `app/etc/config.php` or `env.php`.

Magento keeps their SHA-1 in the flag `config_hash`. `app:config:import` also copies them to the
flag `system_config_snapshot`, but `config:set --lock-config` and `--lock-env` do not.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha1
from typing import Any, NamedTuple

from skuway.magento.access import Command
from skuway.magento.database.connection import Connection, ShopUnavailable
from skuway.magento.database.shop import Shop
from skuway.magento.structure.reading.scopes import DEFAULT, SECTIONS, ConfigScope, Scopes, Values
from skuway.product.message import Message

COMMANDS_AT_ONCE = 4
_NOTHING_LOCKED = {sha1(text).hexdigest() for text in (b"null", b"[]")}

_shown: dict[tuple[str, str, Command], tuple[object, Values]] = {}
"""By shop and command: the state of the settings when the command last ran, and its answer."""


class Flags(NamedTuple):
    hash: str
    snapshot: str

    @property
    def is_snapshot_current(self) -> bool:
        return sha1(self.snapshot.encode()).hexdigest() == self.hash


def read_flags(connection: Connection) -> Flags | None:
    """Return None if nothing is locked."""
    statement = "SELECT flag_data FROM {flag} WHERE flag_code = ? ORDER BY flag_id"
    system_hash = _object(connection.value(statement, "config_hash")).get("system")
    if system_hash is None or system_hash in _NOTHING_LOCKED:
        return None
    return Flags(system_hash, connection.value(statement, "system_config_snapshot") or "")


def from_snapshot(flags: Flags, scopes: Scopes) -> Values:
    snapshot = _object(flags.snapshot)
    trees = {DEFAULT: snapshot.get("default")}
    for kind in ("websites", "stores"):
        for code, tree in _members(snapshot.get(kind)):
            if scope := scopes.find(kind, code):
                trees[scope] = tree

    return {
        (*scope, path): value
        for scope, tree in trees.items()
        for path, value in _leaves(tree)
        if path.startswith(SECTIONS)
    }


def remembered_from_command(shop: Shop, flags: Flags, rows: Values, scopes: Scopes) -> Values:
    """Ask `shop.command`, unless no setting has changed since this process last did."""
    command = shop.access.command
    assert command
    key, state = (shop.name, shop.table_prefix, command), (flags.hash, rows, scopes.by_code)
    if key not in _shown or _shown[key][0] != state:
        _shown[key] = (state, from_command(command, scopes))
    return _shown[key][1]


def from_command(command: Command, scopes: Scopes) -> Values:
    """Return every setting that is saved, locked or given as a `CONFIG__` variable."""
    options: dict[ConfigScope, list[str]] = {DEFAULT: []}
    for (kind, code), scope in scopes.by_code.items():
        if scope[1]:
            options[scope] = [f"--scope={kind}", f"--scope-code={code}"]

    try:
        with ThreadPoolExecutor(COMMANDS_AT_ONCE) as pool:
            outputs = list(
                pool.map(lambda own: command.run(["config:show", *own]), options.values())
            )
    except ConnectionError as error:
        raise ShopUnavailable(
            Message("Magento's locked settings cannot be read. %(error)s", error=error)
        ) from None

    values = {}
    for scope, output in zip(options, outputs, strict=True):
        for line in output.splitlines():
            path, dash, value = line.partition(" -")
            if dash and path.startswith(SECTIONS):
                values[*scope, path] = value.strip()
    return values


def _object(text: str | None) -> dict[str, Any]:
    try:
        return dict(_members(json.loads(text or "null")))
    except ValueError:
        # Older versions cut a long snapshot at 64 KB. Its hash then differs too.
        return {}


def _members(node: object) -> Iterator[tuple[str, Any]]:
    """PHP writes an empty array as a JSON list."""
    if isinstance(node, dict):
        yield from node.items()


def _leaves(tree: object, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, node in _members(tree):
        if isinstance(node, dict | list):
            yield from _leaves(node, f"{prefix}{name}/")
        elif isinstance(node, bool):
            yield prefix + name, str(int(node))
        else:
            yield prefix + name, "" if node is None else str(node)
