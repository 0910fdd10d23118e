"""Loading structure files that a test writes as a few lines of CSV."""

import itertools

import pytest


@pytest.fixture
def load_structure(tmp_path):
    """Load the texts as files of one run, and return the outcomes by name."""
    from skuway.formats.options import ReadOptions
    from skuway.formats.structure_files import is_structure, read_structure_file
    from skuway.formats.table import open_table
    from skuway.magento.loader import LoadOptions
    from skuway.magento.structure.writing import write_structure
    from skuway.magento.structure.writing.category_images import place_category_images
    from skuway.product.change import Action

    numbers = itertools.count(1)

    def load(shop, *texts, mode="add-update", **options):
        changes = []
        for text in texts:
            path = tmp_path / f"structure-{next(numbers)}.csv"
            path.write_text("\n".join(map(str.strip, text.strip().splitlines())) + "\n", "utf-8")
            table = open_table(path, is_header=is_structure)
            changes += read_structure_file(table, ReadOptions(action=Action(mode)))

        place_category_images(changes, LoadOptions(**options))
        written = write_structure(shop, changes, dry_run=options.get("dry_run", False))
        return {outcome.sku: outcome for outcome in written.outcomes}

    return load


def verdicts(outcomes):
    """Each name's result, or the code that refused it."""
    return {
        name: next((one.code for one in outcome.problems if not one.warning), outcome.result.value)
        for name, outcome in outcomes.items()
    }
