"""Time `skuway import` on configurable products, and on images from a slow server."""

import argparse
import csv
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from itertools import product
from pathlib import Path

from PIL import Image

from benchmarks.catalog import ShopDatabase, shop_database
from benchmarks.measure import SKUWAY, print_table, run

DELAY_SECONDS = 0.05
VARIANTS = list(product(("Red", "Blue", "Green"), ("S", "M", "L")))


def row(sku: str, **cells: str) -> dict[str, str]:
    common = {"attribute_set_code": "Furniture", "product_websites": "base", "price": "100"}
    return {"sku": sku, "name": sku, "product_type": "simple", **common, **cells}


def configurables(count: int) -> Iterator[dict[str, str]]:
    """Each parent comes before its children, which is the slower order."""
    for number in range(count):
        children = {f"STOOL-{number}-{color}-{size}": (color, size) for color, size in VARIANTS}
        variations = "|".join(f"sku={k},color={c},size={s}" for k, (c, s) in children.items())
        yield row(
            f"STOOL-{number}", product_type="configurable", configurable_variations=variations
        )
        for sku, (color, size) in children.items():
            yield row(sku, color=color, size=size, qty="5", visibility="Not Visible Individually")


@contextmanager
def slow_image_server() -> Iterator[str]:
    """Serve a 1000 by 1000 JPEG, with other bytes for each path."""
    photo = BytesIO()
    Image.effect_noise((250, 250), 24).resize((1000, 1000)).convert("RGB").save(photo, "JPEG")

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            time.sleep(DELAY_SECONDS)
            body = photo.getvalue() + self.path.encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Keep quiet."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def import_rows(
    shop: ShopDatabase, folder: Path, rows: list[dict[str, str]], *options: str
) -> list[float]:
    file = folder / "products.csv"
    with file.open("w", encoding="utf-8", newline="") as target:
        writer = csv.DictWriter(target, list(dict.fromkeys(key for one in rows for key in one)))
        writer.writeheader()
        writer.writerows(rows)
    shop.reset()
    measured = run([SKUWAY, "import", file, "--shop", shop.url, *options], folder)
    return [measured.seconds, len(rows) / measured.seconds, round(measured.megabytes)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    count = parser.parse_args().count

    with tempfile.TemporaryDirectory() as name, shop_database() as shop:
        folder = Path(name)
        families = import_rows(shop, folder, list(configurables(count)))
        if shop.count("catalog_product_super_link") != count * len(VARIANTS):
            sys.exit("The variants are not in the shop.")

        with slow_image_server() as server:
            rows = [row(f"PHOTO-{n}", base_image=f"{server}/{n}.jpg") for n in range(count)]
            options = ["--media", str(folder / "media"), "--allow-host", "127.0.0.1"]
            images = import_rows(shop, folder, rows, *options)
        if len(list(folder.glob("media/**/*.jpg"))) != count:
            sys.exit("The images are not in the shop.")

    print_table(
        "Configurables and images",
        ["File", "Seconds", "Products a second", "MB"],
        [
            [f"{count:,} configurables of {len(VARIANTS)} variants each", *families],
            [f"{count:,} products, each with an image that takes 50 ms to come", *images],
        ],
    )


if __name__ == "__main__":
    main()
