"""Magento's bulk API on loopback, with the replies of 2.4.7. Its consumer is our loader."""

import hmac
import json
import re
import threading
from base64 import b64encode
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlencode
from uuid import uuid4

import pytest

TOKEN = "token-of-the-integration"
OAUTH_KEYS = {
    "token": TOKEN,
    "token_secret": "secret-of-the-token",
    "consumer_key": "key-of-the-consumer",
    "consumer_secret": "secret-of-the-consumer",
}
OAUTH_SETTINGS = "".join(f'shop.{name} = "{key}"\n' for name, key in OAUTH_KEYS.items())


class StandInMagento(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.shop_url = None
        self.token = TOKEN
        self.takes_bearer_tokens = True
        self.consumer_runs = True
        self.answers_to_lose = 0
        self.received = []
        """The method, path and items of each request that was queued."""
        self.bulks = {}
        self._queue = []

    def queue(self, method, path, items):
        uuid = str(uuid4())
        self.received.append((method, path, items))
        self.bulks[uuid] = [
            {"id": number, "status": 4, "result_message": None, "error_code": None}
            for number in range(len(items))
        ]
        self._queue += zip(self.bulks[uuid], items, strict=True)
        return uuid

    def consume(self, count=None):
        from skuway.formats.rest import check_item, to_change
        from skuway.magento.database.shop import open_shop
        from skuway.magento.loader import load
        from skuway.magento.structure.reading import read_structure
        from skuway.product.change import Action, ProductChange

        with open_shop(self.shop_url) as shop:
            structure = read_structure(shop)
            for _ in self._queue[:count]:
                operation, item = self._queue.pop(0)
                if "product" in item:
                    assert item["product"]["sku"], "Magento's consumer would crash."
                    change = to_change(check_item(item), structure)
                else:
                    change = ProductChange(item["sku"], Action.DELETE, must_exist=True)
                (outcome,) = load(shop, [change])
                operation.update(_result(outcome))


def _result(outcome):
    if outcome.result == "refused":
        return {"status": 3, "result_message": "Invalid product data.", "error_code": 0}
    saved = True if outcome.result == "deleted" else {"id": outcome.product_id, "sku": outcome.sku}
    message = "Service execution success ProductRepository::save"
    return {"status": 1, "result_message": message, "result_serialized_data": json.dumps(saved)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        items = json.loads(body, parse_float=Decimal)
        if not self._is_authorized():
            return
        if any(isinstance(item.get("product", {}).get("price"), str) for item in items):
            message = 'Error occurred during "%1" processing.'
            self._reply(400, {"message": message, "parameters": ["price"]})
            return

        uuid = self.server.queue(self.command, self.path, items)
        if self.server.answers_to_lose:
            self.server.answers_to_lose -= 1
            return
        accepted = [{"id": id_, "data_hash": "", "status": "accepted"} for id_ in range(len(items))]
        self._reply(202, {"bulk_uuid": uuid, "request_items": accepted, "errors": False})

    do_PUT = do_DELETE = do_POST  # noqa: N815

    def do_GET(self):
        if self._is_authorized():
            if self.server.consumer_runs:
                self.server.consume()
            uuid = self.path.split("/")[-2]
            if uuid in self.server.bulks:
                self._reply(200, {"operations_list": self.server.bulks[uuid]})
            else:
                self._reply(404, {"message": "Bulk uuid %1 not exist", "parameters": [uuid]})

    def _is_authorized(self):
        header = self.headers["Authorization"]
        if header == f"Bearer {self.server.token}" and self.server.takes_bearer_tokens:
            return True
        if header.startswith("OAuth ") and self._is_signed(header):
            return True
        message = "The consumer isn't authorized to access %resources."
        self._reply(401, {"message": message, "parameters": {"resources": "products"}})
        return False

    def _is_signed(self, header):
        """By RFC 5849, without the library that Skuway signs with."""
        sent = {name: unquote(value) for name, value in re.findall(r'(\w+)="([^"]*)"', header)}
        signature = sent.pop("oauth_signature")
        parameters = urlencode(sorted(sent.items()), quote_via=quote)
        parts = (self.command, f"http://{self.headers['Host']}{self.path}", parameters)
        text = "&".join(quote(part, safe="") for part in parts)
        key = "{consumer_secret}&{token_secret}".format(**OAUTH_KEYS)
        expected = b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()
        return signature == expected and sent["oauth_token"] == self.server.token

    def _reply(self, status, content):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def magento():
    with StandInMagento() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def make_forwarding_api(make_api, magento):
    """Like `make_api`, with the stand-in in front of the tenant's sandbox."""

    def make(toml="", **options):
        shop = f'shop.url = "{magento.url}"\nshop.token = "{TOKEN}"\n'
        if "shop.database" not in toml:
            shop += 'shop.database = "sqlite:///sandbox/default/shop.db"\n'
        api = make_api(shop + toml, **options)
        magento.shop_url = api.tenant.shop_url
        return api

    return make
