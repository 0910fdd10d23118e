"""`migrations.sha256` is what `sha256sum` printed for the migrations of the last release."""

from hashlib import sha256
from importlib.resources import files
from pathlib import Path

RECORD = Path(__file__).with_name("migrations.sha256")
VERSIONS = files("skuway.runtime.migrations") / "versions"


def test_no_released_migration_has_been_edited():
    released = dict(reversed(line.split()) for line in RECORD.read_text().splitlines())

    today = {name: sha256((VERSIONS / name).read_bytes()).hexdigest() for name in released}

    assert released
    assert today == released
