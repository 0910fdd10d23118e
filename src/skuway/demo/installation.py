"""A throwaway installation with the supplier's files waiting on its FTP server."""

import csv
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from skuway.demo.feeds import STOCK_FEED, stock_feed
from skuway.demo.servers import LOOPBACK, ftp_server, web_server
from skuway.demo.supplier import photographs, supplier_files
from skuway.exchange import open_tree
from skuway.runtime.storage.installation import Installation, Tenant

_SETTINGS = """\
exchange = "{exchange}"

[images]
allowed_hosts = ["{host}"]

[feeds]
allowed_hosts = ["{host}"]

[logidav]
interval_seconds = 5
"""


@contextmanager
def demo_tenant() -> Iterator[tuple[Tenant, str]]:
    """Lend the tenant, and the address of the suppliers' web server."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="skuway-demo-")))
        exchange = stack.enter_context(ftp_server(folder / "ftp"))
        server = stack.enter_context(web_server(photographs() | {STOCK_FEED: stock_feed()}))

        config = folder / "skuway.toml"
        config.write_text(_SETTINGS.format(exchange=exchange, host=LOOPBACK))
        tenant = stack.enter_context(Installation.open(config)).tenant()

        with open_tree(exchange) as tree:
            for name, content in supplier_files(server).items():
                tree.upload(f"{tenant.settings.logidav.folder}/pending/{name}", BytesIO(content))
        yield tenant, server


def receipts(tenant: Tenant) -> dict[str, dict[str, str]]:
    """Return each SKU's last row in the finished files, as the supplier would fetch them."""
    finished = f"{tenant.settings.logidav.folder}/finished"
    rows: list[dict[str, str]] = []
    with open_tree(tenant.settings.exchange) as tree:
        for entry in tree.files(finished, "*.csv"):
            content = BytesIO()
            tree.download(f"{finished}/{entry.name}", content)
            rows += csv.DictReader(content.getvalue().decode("utf-8-sig").splitlines())
    # A row that never went to the shop has no version.
    answered = (row for row in rows if row["version"])
    return {row["sku"]: row for row in sorted(answered, key=lambda row: int(row["version"]))}
