"""Locked settings as Magento's table `flag` shows them, and a stand-in for `bin/magento`."""

import json
import shlex
from hashlib import sha1

import pytest

SCRIPT = """
cd {folder}
echo "$*" >> calls
if [ -e broken ]; then echo "ssh: connect to host web1: Connection refused" >&2; exit 255; fi
if [ "$1" = config:show ]; then cat "shown$3" 2>/dev/null; fi
exit 0
"""


def set_flags(url, *, locked, snapshot=None):
    """`locked` and `snapshot` are trees such as {"default": {"catalog": {"price": ...}}}."""
    from skuway.magento.database.shop import open_shop

    as_php_writes = json.JSONEncoder(separators=(",", ":")).encode
    hashes = {"system": sha1(as_php_writes(locked).encode()).hexdigest()}
    flags = {"config_hash": hashes, "system_config_snapshot": snapshot}
    with open_shop(url) as shop, shop.connect() as connection:
        if shop.is_sandbox:
            connection.execute("CREATE TABLE IF NOT EXISTS flag (flag_id, flag_code, flag_data)")
        connection.delete("flag", "flag_code", flags)
        rows = [(code, as_php_writes(data)) for code, data in flags.items() if data]
        connection.insert("flag", ("flag_code", "flag_data"), rows)


def tree(settings):
    """Nest values by their paths, such as "stores/de/catalog/seo/product_url_suffix"."""
    root = {}
    for path, value in settings.items():
        *steps, name = path.split("/")
        node = root
        for step in steps:
            node = node.setdefault(step, {})
        node[name] = value
    return root


def lock_by_import(url, settings):
    """As `app:config:import` leaves the flags."""
    set_flags(url, locked=tree(settings), snapshot=tree(settings))


def lock_unseen(url):
    """As `config:set --lock-env` leaves the flags."""
    set_flags(url, locked=tree({"default/some/other/setting": "1"}))


class MagentoCommand:
    def __init__(self, folder):
        folder.mkdir()
        self._folder = folder
        script = folder / "magento.sh"
        script.write_text(SCRIPT.format(folder=shlex.quote(str(folder))))
        self.setting = f"shop.command = {json.dumps(['sh', str(script)])}\n"

    def shows(self, settings, scope_code=None):
        name = f"shown--scope-code={scope_code}" if scope_code else "shown"
        lines = [f"{path} - {value}\n" for path, value in settings.items()]
        (self._folder / name).write_text("".join(lines))

    def break_down(self):
        (self._folder / "broken").touch()

    def recover(self):
        (self._folder / "broken").unlink()

    @property
    def calls(self):
        file = self._folder / "calls"
        return file.read_text().splitlines() if file.exists() else []


@pytest.fixture
def magento_command(tmp_path):
    return MagentoCommand(tmp_path / "magento-command")
