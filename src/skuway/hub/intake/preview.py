"""What a file would do, without doing it."""

from collections.abc import Iterator
from pathlib import Path

from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.rows import batches
from skuway.hub.catalog.writing import Catalog
from skuway.hub.intake.sources import Contents, find_source
from skuway.hub.mapping.parking import unmapped_problem
from skuway.hub.mapping.translation import Translator
from skuway.hub.structure import freshest_structure
from skuway.product.outcome import Result
from skuway.runtime.installation import Tenant

_NOBODY = Cause(Kind.FILE, "")


def preview(tenant: Tenant, source: str, path: Path, name: str) -> tuple[Contents, Iterator[Saved]]:
    """Return the file's contents, and a result for each product. Raises Unreadable."""
    catalog = Catalog(tenant, freshest_structure(tenant))
    translator = Translator(tenant, source, catalog.structure)
    contents = find_source(tenant, source).read(path, name, translator)
    return contents, dry_run(catalog, translator, contents)


def dry_run(catalog: Catalog, translator: Translator, contents: Contents) -> Iterator[Saved]:
    """A product that would wait for a mapping is refused, but keeps its differences."""
    for batch in batches(contents.changes()):
        translated = [translator.translate(change) for change in batch]
        results = catalog.save([one.change for one in translated], _NOBODY, dry_run=True)
        for one, saved in zip(translated, results, strict=True):
            if one.unknown:
                saved.result = Result.REFUSED
                saved.problems += [unmapped_problem(one.change, term) for term in one.unknown]
            yield saved
