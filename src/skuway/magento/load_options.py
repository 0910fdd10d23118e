"""How a load is to be done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from skuway.product.change import ProductChange
from skuway.product.counts import CountJournal
from skuway.product.observation import OwnWrite
from skuway.product.outcome import Outcome
from skuway.product.structure import Structure


@dataclass(frozen=True)
class LoadOptions:
    """The callbacks are called from several threads at once."""

    media: str | None = None
    """The shop's pub/media, as a folder or an sftp:// address."""
    images: Path | None = None
    """The folder in which images that are named by a path are looked for."""
    read_image: Callable[[str], bytes | None] | None = None
    """Asked first for each image's source. None from it means: look in the usual places."""
    allowed_hosts: Sequence[str] = ()
    dry_run: bool = False
    create_options: bool = False
    sku_in_taken_url_keys: bool = False
    """Where a URL key that was made from a name is taken, append the SKU and do not refuse."""
    batch_size: int = 500
    connections: int = 3
    structure: Structure | None = None
    """The shop's structure, if the caller has just read it."""
    adjust: Callable[[ProductChange], ProductChange] | None = None
    """Given each change first. What it returns is loaded in its place."""
    keep_earlier: Callable[[list[Outcome]], None] | None = None
    """Given the outcomes of a batch's writes, with `earlier` and `written`, before they commit.

    A change comes again after a deadlock, or when links that waited are written. The later call
    is the right one.
    """
    before_commit: Callable[[], None] | None = None
    """Called last in each transaction, under its locks. If it raises, nothing is written."""
    on_unlinked: Callable[[list[Outcome]], None] | None = None
    """Given products that are committed but for links to later ones. Their outcomes come last."""
    after_commit: Callable[[list[OwnWrite]], None] | None = None
    """Given what a transaction has written, so that the hub can tell it from others' edits."""
    count_journal: CountJournal | None = None
    """For a load that may be tried again, so that no count is written twice."""
    outdated: Callable[[list[str]], set[str]] | None = None
    """For a load from before a restore. Given SKUs, it returns the keys of those to refuse."""
