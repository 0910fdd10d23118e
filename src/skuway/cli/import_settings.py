"""The ways of `skuway import` that need the settings: their shop, and a job to undo."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import skuway.runtime.notify.alerts  # noqa: F401
from skuway.cli.import_receipt import Report
from skuway.cli.opening import command_line_actor, open_installation
from skuway.cli.other_shop import is_own_shop, tenant_for_shop
from skuway.importer.direct import Import
from skuway.importer.undone_creations import enabling_undone
from skuway.magento.destination import LoadOptions, open_destination
from skuway.product.outcome import Outcome
from skuway.runtime.sharing.own_writes import own_write_recorder
from skuway.runtime.sharing.restores import survey_shop
from skuway.runtime.storage.stale_caches import find_stale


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
        own = installation.tenant(tenant_name)
        tenant = tenant_for_shop(own, url)
        if url is None:
            report.is_sandbox = tenant.is_sandbox
            hosts = [*options.allowed_hosts, *tenant.settings.images.allowed_hosts]
            options = replace(
                options, media=options.media or tenant.shop_media, allowed_hosts=hosts
            )

        job = None
        try:
            with ExitStack() as stack:
                if keep_undo and not options.dry_run:
                    # Only an import that can be undone needs the job library.
                    from skuway.importer.snapshots import earlier_keeper
                    from skuway.runtime.jobs.foreground import recorded_import

                    title = ", ".join(run.names)
                    job = stack.enter_context(recorded_import(own, title, command_line_actor()))
                shop = stack.enter_context(open_destination(tenant.shop))
                report.stale_caches = shop.stale_caches
                if is_own_shop(own, url) and not options.dry_run:
                    survey_shop(own, shop.skus_updated_since)
                    recorder = own_write_recorder(own, command_line_actor())
                    options = replace(options, after_commit=recorder)
                options = enabling_undone(options, own, shop)
                if job:
                    report.job_id = job.id
                    report.undo_needs_shop = url not in (None, own.shop_url)
                    options = replace(
                        options, keep_earlier=earlier_keeper(job, shop, options.media)
                    )
                yield from run.load(shop, options)
                if job:
                    job.count(dict(run.receipt.products))
        finally:
            if report.stale_caches and tenant.settings.shop.command:
                failed = find_stale(tenant)
                report.are_caches_cleaned = failed is None
                report.cache_error = failed.error if failed else None
