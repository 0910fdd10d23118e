"""Check what a shopper sees after each kind of change, on a running Magento.

It adds products, categories and orders and changes settings: never run it on a live shop.
"""

import argparse
import json
import shlex
import sys
import tempfile
import threading
from contextlib import ExitStack, closing
from pathlib import Path

from tests.storefront.case import CASES
from tests.storefront.cases import locked, prices
from tests.storefront.magento import Magento
from tests.storefront.runner import new_tag, run_cases
from tests.storefront.shopper import Shopper
from tests.storefront.writers import FILTER, FIXED_TAX, Changes, Hub, Import, Skuway
from tests.support.image_server import ImageServer, image_bytes

SETTINGS = {
    "catalog/price/scope": "1",
    "catalog/downloadable/disable_guest_checkout": "0",
    "cataloginventory/options/show_out_of_stock": "0",
    "system/full_page_cache/caching_application": "1",
    "system/smtp/disable": "1",
    "tax/weee/enable": "1",
    "tax/weee/display": "0",
    "tax/weee/display_list": "0",
}
ATTRIBUTES = [
    {
        "attribute_code": FILTER,
        "frontend_input": "select",
        "attribute_option_values": "Matt,Gloss",
        "is_filterable": 1,
    },
    {"attribute_code": FIXED_TAX, "frontend_input": "weee"},
]
PASSES = ("schedule", "realtime", "locked")


def parse_options():
    parser = argparse.ArgumentParser("make storefront", description=__doc__)
    add = parser.add_argument
    add("--url", required=True, help="the shop's address")
    add("--database", required=True, help="mysql://user:password@host:3306/magento")
    add("--command", required=True, type=shlex.split, help="what runs bin/magento")
    add("--media", help="its pub/media; without it, the case of images is left out")
    add("--rest", type=Path, help="write through REST, with the [shop] keys in this TOML file")
    add("--via", action="append", choices=("import", "hub"), help="default: both")
    add("--pass", action="append", choices=PASSES, dest="passes", help="default: all three")
    add("--case", action="append", help="only the cases with this in their name")
    return parser.parse_args()


def shop_settings(options):
    settings = {"command": options.command}
    if options.rest:
        settings["url"] = options.url
    else:
        settings |= {"database": options.database, "media": options.media}
    lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items() if value]
    return "\n".join([*lines, options.rest.read_text() if options.rest else ""])


def chosen_cases(options, is_locked):
    return [
        one
        for one in CASES
        if one.locked == is_locked
        and any(part in one.__name__ for part in options.case or [""])
        and not (one.needs_database and options.rest)
        and (one.__name__ != "image" or options.media or options.rest)
    ]


def require_page_cache(magento, shoppers):
    """Without the page cache every page is fresh, and the checks would prove little."""
    [(page_id, content)] = magento.sql(
        "SELECT page_id, content FROM {cms_page} WHERE identifier = 'home' LIMIT 1"
    )
    statement = "UPDATE {cms_page} SET content = ? WHERE page_id = ?"
    for shopper in shoppers * 2:
        shopper.open("/")
    magento.sql(statement, marker := new_tag(), page_id)
    try:
        if any(marker in shopper.open("/").source for shopper in shoppers):
            sys.exit("The page cache is off. Run bin/magento cache:enable.")
    finally:
        magento.sql(statement, content, page_id)


def prepare(stack, options):
    """Set the shop up until `stack` closes. Return it, with the writers and what cases share."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="skuway-storefront-")))
    magento = stack.enter_context(closing(Magento(options.url, options.database, options.command)))
    if len(magento.sites) < 2:
        sys.exit("The shop needs two websites.")

    stack.callback(magento.set_indexer_mode, magento.indexer_mode())
    stack.enter_context(magento.second_stock())
    stack.enter_context(magento.catalog_rule(prices.DISCOUNTED, percent=50))
    stack.enter_context(magento.settings(SETTINGS))
    shoppers = [
        stack.enter_context(closing(Shopper(magento.url, site.store))) for site in magento.sites
    ]
    require_page_cache(magento, shoppers)

    images = stack.enter_context(ImageServer())
    threading.Thread(target=images.serve_forever, daemon=True).start()
    stack.callback(images.shutdown)
    image_url = images.serve("/red.png", image_bytes("red"))

    settings = f'{shop_settings(options)}\n[images]\nallowed_hosts = ["127.0.0.1"]'
    skuway = stack.enter_context(closing(Skuway(folder / "skuway", settings)))
    common = {"attribute_set_name": "Default", "is_global": 1, "is_required": 0}
    rows = [{**one, **common, "frontend_label": one["attribute_code"]} for one in ATTRIBUTES]
    Import(skuway).write(Changes(structure=rows))

    via = options.via or ("import", "hub")
    writers = [writer(skuway) for writer in (Import, Hub) if writer.name in via]
    bare = Skuway(folder / "bare", f"database = {json.dumps(options.database)}")
    stack.callback(bare.close)
    return magento, writers, {"shoppers": shoppers, "image_url": image_url, "without_command": bare}


def main():
    options = parse_options()
    counts = {}
    with ExitStack() as stack:
        magento, writers, shared = prepare(stack, options)
        for name in [name for name in PASSES if name in (options.passes or PASSES)]:
            is_locked = name == "locked"
            if not (functions := chosen_cases(options, is_locked)):
                continue
            magento.set_indexer_mode("schedule" if is_locked else name)
            if is_locked:
                stack.enter_context(magento.locked_settings(locked.SETTINGS))
            magento.run_index_jobs()
            suffix = locked.SUFFIX if is_locked else ".html"
            counts[name] = run_cases(functions, magento, writers, name, suffix=suffix, **shared)

    for name, cases in counts.items():
        failed, checks = sum(bool(one.failures) for one in cases), sum(one.checks for one in cases)
        print(f"{name}: {len(cases)} cases, {checks} checks, {failed} cases failed")
    return int(not counts or any(one.failures for cases in counts.values() for one in cases))


if __name__ == "__main__":
    sys.exit(main())
