"""A shop that takes files as `skuway import` does, and exports that a test edits."""

import csv
import itertools

import pytest

ECO_TAX = (
    "attribute_code,frontend_input,frontend_label,is_global,attribute_set_name,attribute_group_name\n"
    "eco,weee,Eco-participation,2,Furniture,Product Details\n"
)


def csv_text(*rows):
    """Write dicts as CSV, under all the columns that any of them has."""
    from io import StringIO

    text = StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(itertools.chain(*rows))))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def new(sku="A", **cells):
    """The row of a new product."""
    usual = {"attribute_set_code": "Furniture", "product_type": "simple", "price": "10"}
    return {"sku": sku, "name": f"Name {sku}", "product_websites": "base,germany", **usual, **cells}


def view(store, sku="A", **cells):
    return {"sku": sku, "store_view_code": store, **cells}


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Importer:
    def __init__(self, shop, folder):
        self.shop = shop
        self._paths = (folder / f"file-{number}" for number in itertools.count(1))
        self.media = folder / "media"
        self.media.mkdir(exist_ok=True)

    def load(self, *rows, mode="add-update", store=None, **options):
        """Import rows, or one file. Return the outcomes by SKU."""
        from skuway.formats.inputs import open_input
        from skuway.formats.options import ReadOptions
        from skuway.product.change import Action
        from tests.support import loading

        path = self.file(csv_text(*rows)) if isinstance(rows[0], dict) else rows[0]
        file = open_input(path, path.name, ReadOptions(action=Action(mode), store=store))
        changes = list(file.changes(self.structure()))
        outcomes = loading.run(self.shop, *changes, media=str(self.media), **options)
        return {outcome.sku: outcome for outcome in outcomes}

    def take(self, *rows, **options):
        """Import what must raise no problem. Return each SKU's result."""
        outcomes = self.load(*rows, **options)
        assert [str(problem) for one in outcomes.values() for problem in one.problems] == []
        return {sku: outcome.result.value for sku, outcome in outcomes.items()}

    def refusal(self, *rows, **options):
        (outcome,) = self.load(*rows, **options).values()
        assert outcome.result == "refused"
        return outcome.problems[0].code

    def file(self, text, suffix=".csv"):
        path = next(self._paths).with_suffix(suffix)
        path.write_text(text, encoding="utf-8", newline="")
        return path

    def structure(self):
        from skuway.magento.structure.reading import read_structure

        return read_structure(self.shop)

    def products(self):
        from skuway.magento.reader import read_products

        return {one.change.sku: one.change for one in read_products(self.shop, self.structure())}

    def export(self, kind="csv"):
        from skuway.formats.export import ExportFormat, write_export

        path = next(self._paths).with_suffix(f".{kind}")
        write_export(self.products().values(), self.structure(), ExportFormat(kind), path)
        return path

    def rows(self, statement, *parameters):
        from tests.support import loading

        return loading.rows(self.shop, statement, *parameters)


@pytest.fixture
def importer(sandbox, tmp_path):
    return Importer(sandbox, tmp_path)


@pytest.fixture
def any_importer(any_shop, tmp_path):
    return Importer(any_shop, tmp_path)
