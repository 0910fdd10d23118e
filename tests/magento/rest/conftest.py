"""SKUWAY_TEST_MAGENTO names the `skuway.toml` of a real Magento, for the contract to run on too.

That shop needs the sandbox's structure, and example.com among its downloadable domains.
"""

import os
import threading
from pathlib import Path
from secrets import token_hex

import pytest

from skuway.magento.destination import LoadOptions, open_destination
from skuway.product.change import Action, ProductChange
from skuway.runtime.settings.loading import load_settings
from tests.magento.rest.stand_in.server import TOKEN, RestMagento

REAL = os.environ.get("SKUWAY_TEST_MAGENTO")


class Shop:
    """A destination as its callers use it. Each call opens it anew."""

    def __init__(self, installation):
        self.installation = installation
        self.tenant = installation.tenant()
        self.tag = token_hex(3)
        """Keeps the names of one test from those of another in a real shop."""
        self.skus = set()

    def open(self):
        return open_destination(self.tenant.shop)

    def load(self, *changes, **options):
        self.skus.update(change.sku for change in changes)
        with self.open() as shop:
            options = LoadOptions(
                media=self.tenant.shop_media, structure=self.structure(), **options
            )
            outcomes = list(shop.load(changes, options))
        self._structure = (
            None
            if any(one.categories for one in changes) or options.create_options
            else self._structure
        )
        assert len(outcomes) == len(changes)
        return outcomes

    def results(self, *changes, **options):
        """Return each SKU's last result, or the code that refused it."""
        return {
            one.sku: one.problems[0].code if one.result == "refused" else one.result.value
            for one in self.load(*changes, **options)
        }

    def write(self, *changes, **options):
        outcomes = self.load(*changes, **options)
        assert [str(problem) for one in outcomes for problem in one.problems] == []
        assert {one.result for one in outcomes} <= {"created", "updated", "deleted"}

    _structure = None

    def structure(self):
        if self._structure is None:
            with self.open() as shop:
                self._structure = shop.read_structure()
        return self._structure

    def write_structure(self, *changes, **options):
        with self.open() as shop:
            outcomes, self._structure = shop.write_structure(changes, LoadOptions(**options))
        self._structure = None if options.get("dry_run") else self._structure
        return [
            one.problems[-1].code if one.result == "refused" else one.result.value
            for one in outcomes
        ]

    def read(self, sku):
        with self.open() as shop:
            return next((one.change for one in shop.read_products(self.structure(), [sku])), None)


@pytest.fixture
def rest_magento(sandbox_template):
    with RestMagento(sandbox_template) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def rest_settings(rest_magento):
    return f'shop.url = "{rest_magento.url}"\nshop.token = "{TOKEN}"\n'


@pytest.fixture
def rest_shop(make_installation, rest_settings):
    return Shop(make_installation(rest_settings))


@pytest.fixture
def database_shop(installation):
    return Shop(installation)


@pytest.fixture
def real_shop(make_installation):
    api = load_settings(Path(REAL)).shop.api
    keys = {"url": api.url, **api.keys}
    shop = Shop(make_installation("".join(f'shop.{name} = "{keys[name]}"\n' for name in keys)))
    yield shop
    shop.load(*(ProductChange(sku, Action.DELETE) for sku in shop.skus))


@pytest.fixture(params=["database", "rest", *(["real"] if REAL else [])])
def shop(request):
    return request.getfixturevalue(f"{request.param}_shop")
