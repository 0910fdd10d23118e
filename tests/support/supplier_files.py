"""Reading a supplier's file through a mapping, without the hub."""

import io
import zipfile

import pytest


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def values_of(changes, *codes):
    """By SKU, the default values of some attributes, or the codes of its errors."""
    return {
        change.sku: [one.code for one in change.problems if not one.warning]
        or tuple(change.values.get("admin", {}).get(code) for code in codes)
        for change in changes
    }


@pytest.fixture
def open_supplier_file(write_file, sandbox_structure):
    """`columns` gives a field by header. The other arguments are members of the layout."""
    from pathlib import Path

    from skuway.formats.supplier.checking import check_layout
    from skuway.formats.supplier.layout import Column, Layout
    from skuway.formats.supplier.reading import SupplierFile

    def open_file(content, columns=None, name="feed", **members):
        layout = Layout([Column(*pair) for pair in (columns or {}).items()], **members)
        check_layout(layout, sandbox_structure)
        path = content if isinstance(content, Path) else write_file(content, name)
        return SupplierFile(path, name, layout, sandbox_structure)

    return open_file


@pytest.fixture
def read_supplier_file(open_supplier_file):
    return lambda *arguments, **members: list(open_supplier_file(*arguments, **members).changes())


@pytest.fixture
def guess_layout_of(write_file, sandbox_structure):
    from skuway.formats.supplier.guessing import guess_layout
    from skuway.formats.supplier.layout import Layout

    return lambda content: guess_layout(write_file(content), "feed", Layout(), sandbox_structure)
