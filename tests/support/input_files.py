"""Input files written on the spot, and the changes that they read as."""

import json

import pytest


@pytest.fixture(scope="session")
def sandbox_structure(tmp_path_factory):
    from skuway.magento.database.shop import open_shop
    from skuway.magento.structure.reading import read_structure

    with open_shop(f"sqlite:///{tmp_path_factory.mktemp('structure') / 'shop.db'}") as shop:
        return read_structure(shop)


@pytest.fixture
def write_file(tmp_path):
    """Text or bytes are written as they are, and anything else as JSON."""

    def write(content, name=None):
        if not isinstance(content, str | bytes):
            content, name = json.dumps(content), name or "input.json"
        path = tmp_path / (name or "input.csv")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def write_workbook(tmp_path):
    """`formats` gives number formats by cell, as in `{"A2": "00000"}`."""

    def write(rows, name="input.xlsx", formats=None, **other_sheets):
        from openpyxl import Workbook

        workbook = Workbook()
        for title, sheet_rows in {"Sheet": rows, **other_sheets}.items():
            sheet = workbook[title] if title in workbook else workbook.create_sheet(title)
            for row in sheet_rows:
                sheet.append(row)
        for cell, number_format in (formats or {}).items():
            workbook["Sheet"][cell].number_format = number_format
        workbook.save(tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def read_changes(write_file, sandbox_structure):
    """Read a file, or the content of one, with the options of `skuway import`."""
    from pathlib import Path

    from skuway.formats.inputs import open_input
    from skuway.formats.options import ReadOptions

    def read(content, structure=sandbox_structure, **options):
        path = content if isinstance(content, Path) else write_file(content)
        return list(open_input(path, path.name, ReadOptions(**options)).changes(structure))

    return read


def skuway(*arguments):
    """Run a command that needs no settings, in this process."""
    from typer.testing import CliRunner

    from skuway.cli.app import app

    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def with_options(structure, code, *labels):
    """The structure of a shop in which an attribute has these options too."""
    from msgspec.structs import replace

    from skuway.product.structure import Option

    attribute = structure.attributes[code]
    options = [*attribute.options, *(Option(900 + n, label) for n, label in enumerate(labels))]
    attributes = structure.attributes | {code: replace(attribute, options=options)}
    return replace(structure, attributes=attributes)
