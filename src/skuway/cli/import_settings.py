"""The ways of `skuway import` that need the settings: their shop, and a job to undo."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skuway.cli.import_receipt import Report
from skuway.cli.opening import command_line_actor, open_installation
from skuway.magento.loader import LoadOptions
from skuway.magento.shop import open_shop
from skuway.product.outcome import Outcome
from skuway.runtime.earlier import earlier_keeper
from skuway.runtime.jobs.foreground import recorded_import
from skuway.shop.importing import Import


def load_with_settings(
    run: Import,
    url: str | None,
    options: LoadOptions,
    config: Path | None,
    tenant_name: str,
    keep_undo: bool,
    report: Report,
) -> Iterator[Outcome]:
    with open_installation(config) as installation:
        tenant = installation.tenant(tenant_name)
        if url is None:
            report.is_sandbox = tenant.is_sandbox
            hosts = [*options.allowed_hosts, *tenant.settings.images.allowed_hosts]
            options = replace(
                options, media=options.media or tenant.shop_media, allowed_hosts=hosts
            )

        with open_shop(url or tenant.shop_url) as shop:
            if not keep_undo or options.dry_run:
                yield from run.load(shop, options)
                return

            with recorded_import(tenant, ", ".join(run.names), command_line_actor()) as job:
                report.job_id = job.id
                report.undo_needs_shop = url not in (None, tenant.shop_url)
                keeper = earlier_keeper(job, shop, options.media)
                yield from run.load(shop, replace(options, keep_earlier=keeper))
                job.count(dict(run.receipt.products))
