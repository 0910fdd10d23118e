"""How long `pull` and `drift` take, against importing the same products."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.catalog import ShopDatabase, make_catalog, shop_database
from benchmarks.measure import SKUWAY, Measured, print_table, run


def measure(folder: Path, shop: ShopDatabase, count: int) -> dict[str, Measured]:
    def skuway(*arguments: str | Path) -> Measured:
        return run([SKUWAY, *arguments], folder)

    catalog = make_catalog(folder, count)
    (folder / "skuway.toml").write_text(f'[shop]\ndatabase = "{shop.url}"\n', encoding="utf-8")

    steps = {"import": skuway("import", catalog, "--shop", shop.url)}
    expect("products in the shop", shop.count("catalog_product_entity"), count)

    steps["pull"] = skuway("pull", "--json")
    expect("products pulled", json.loads(steps["pull"].output)["counts"], {"created": count})

    steps["drift, none"] = skuway("drift", "--json")
    expect_drift(steps["drift, none"], count, 0)

    shop.rows(
        "UPDATE catalog_product_entity_decimal JOIN eav_attribute USING (attribute_id)"
        " SET value = value + 1 WHERE attribute_code = 'price' AND entity_id % 10 = 0"
    )
    changed = shop.count("catalog_product_entity WHERE entity_id % 10 = 0")
    steps["drift, every tenth price"] = skuway("drift", "--json")
    expect_drift(steps["drift, every tenth price"], count, changed)
    return steps


def expect_drift(measured: Measured, compared: int, drifted: int) -> None:
    report = json.loads(measured.output)
    expect("products compared", report["compared"], compared)
    expect("products with drift", len(report["products"]), drifted)


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: {found}, where {wanted} was expected.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    count = parser.parse_args().count

    with tempfile.TemporaryDirectory() as folder, shop_database() as shop:
        steps = measure(Path(folder), shop, count)

    print_table(
        f"Adopting a shop of {count:,} products",
        ["Command", "Seconds", "Of the import's time", "Products a second", "Peak MB"],
        [
            [
                name,
                one.seconds,
                one.seconds / steps["import"].seconds,
                count / one.seconds,
                one.megabytes,
            ]
            for name, one in steps.items()
        ],
    )


if __name__ == "__main__":
    main()
