"""Time each of Magento's indexers after an import, on a Magento that you provide.

That shop is reset before each importer, so use one that can be thrown away.
"""

import argparse
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.catalog import ShopDatabase, make_catalog
from benchmarks.importer import import_file
from benchmarks.measure import SKUWAY, print_table, run

FILES = {"new": "new", "prices": "price-only"}

# Magento has no command that works off one indexer's changelog. This is what its cron job does.
_UPDATE_VIEWS = r"""
require $argv[1] . '/app/bootstrap.php';
$objects = Magento\Framework\App\Bootstrap::create(BP, $_SERVER)->getObjectManager();
$objects->get(Magento\Framework\App\State::class)->setAreaCode('crontab');
$objects->configure($objects->get(Magento\Framework\ObjectManager\ConfigLoaderInterface::class)
    ->load('crontab'));
foreach ($objects->create(Magento\Framework\Mview\View\CollectionInterface::class) as $view) {
    if (!$view->isEnabled()) continue;
    $log = $view->getChangelog();
    $ids = count($log->getList((int) $view->getState()->getVersionId(), $log->getVersion()));
    $start = microtime(true);
    $view->update();
    echo $view->getId(), ' ', $ids, ' ', microtime(true) - $start, "\n";
}
"""


def index(php: list[str], root: Path) -> dict[str, tuple[int, float]]:
    """Return by indexer the ids in its changelog, and the seconds that they took."""
    command = [*php, "-r", _UPDATE_VIEWS, str(root)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    words = (line.split() for line in lines.splitlines())
    return {name: (int(ids), float(seconds)) for name, ids, seconds in words}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--root", type=Path, required=True, help="Magento's folder")
    add("--database", required=True, help="its name, on the server of SKUWAY_TEST_MYSQL")
    add("--reset", required=True, help="the command that leaves the shop without products")
    add("--php", type=shlex.split, default=["php"])
    add("--count", type=int, default=10_000)
    add("--peer", action="append", default=[], metavar="NAME=COMMAND", help="as for `importer`")
    add("--reindex", action="store_true", help="run indexer:reindex after each load, before cron")
    arguments = parser.parse_args()

    importers = {"Skuway": f"{shlex.quote(SKUWAY)} import {{file}} --shop {{url}}"}
    importers |= dict(peer.split("=", 1) for peer in arguments.peer)
    shop, columns = ShopDatabase(arguments.database), {}
    with tempfile.TemporaryDirectory() as folder:
        for name, command in importers.items():
            subprocess.run(shlex.split(arguments.reset), check=True)
            for title, variant in FILES.items():
                file = make_catalog(Path(folder), arguments.count, variant)
                load = import_file(shop, command, file).seconds
                if invalid := shop.rows("SELECT * FROM indexer_state WHERE status <> 'valid'"):
                    print(f"{name} leaves indexers to be rebuilt: {[row[1] for row in invalid]}")
                start = time.perf_counter()
                if arguments.reindex:
                    run([*arguments.php, arguments.root / "bin/magento", "indexer:reindex"])
                taken = index(arguments.php, arguments.root)
                cells = {one: f"{s:.1f} ({ids:,})" for one, (ids, s) in taken.items() if ids}
                total = load + time.perf_counter() - start
                columns[f"{name}, {title}"] = {"The load": load, **cells, "To the shopper": total}

    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [[name, *(column.get(name, "") for column in columns.values())] for name in names]
    print_table("Seconds, and ids in the changelog", ["", *columns], rows)


if __name__ == "__main__":
    main()
