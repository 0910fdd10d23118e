"""A throwaway installation with the supplier's files waiting on its FTP server."""

import csv
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from skuway.demo.servers import LOOPBACK, ftp_server, photo_server
from skuway.demo.supplier import photographs, supplier_files
from skuway.exchange import open_tree
from skuway.runtime.storage.installation import Installation, Tenant

_SETTINGS = """\
exchange = "{exchange}"

[images]
allowed_hosts = ["{host}"]

[logidav]
interval_seconds = 5
"""


@contextmanager
def demo_tenant() -> Iterator[Tenant]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="skuway-demo-")))
        exchange = stack.enter_context(ftp_server(folder / "ftp"))
        photos = stack.enter_context(photo_server(photographs()))

        config = folder / "skuway.toml"
        config.write_text(_SETTINGS.format(exchange=exchange, host=LOOPBACK))
        tenant = stack.enter_context(Installation.open(config)).tenant()

        with open_tree(exchange) as tree:
            for name, content in supplier_files(photos).items():
                tree.upload(f"{tenant.settings.logidav.folder}/pending/{name}", BytesIO(content))
        yield tenant


def receipts(tenant: Tenant) -> dict[str, dict[str, str]]:
    """Return each SKU's last row in the finished files, as the supplier would fetch them."""
    finished = f"{tenant.settings.logidav.folder}/finished"
    rows: list[dict[str, str]] = []
    with open_tree(tenant.settings.exchange) as tree:
        for entry in tree.files(finished, "*.csv"):
            content = BytesIO()
            tree.download(f"{finished}/{entry.name}", content)
            rows += csv.DictReader(content.getvalue().decode("utf-8-sig").splitlines())
    return {row["sku"]: row for row in sorted(rows, key=lambda row: int(row["version"]))}
