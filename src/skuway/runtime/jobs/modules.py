"""The modules that declare jobs and scans. A process that runs them loads them all."""

from importlib import import_module

JOB_MODULES = (
    "skuway.hub.bulk_actions",
    "skuway.hub.follow.jobs",
    "skuway.hub.dry_run",
    "skuway.hub.edits",
    "skuway.hub.export.job",
    "skuway.hub.feedback.job",
    "skuway.hub.intake.job",
    "skuway.hub.intake.late_images",
    "skuway.hub.intake.release",
    "skuway.hub.suppliers.sources",
    "skuway.hub.upkeep",
    "skuway.retention.history",
    "skuway.retention.jobs",
    "skuway.runtime.cache_scan",
    "skuway.runtime.jobs.foreground",
    "skuway.runtime.notify.messages",
    "skuway.shop.bulk.consumer",
    "skuway.shop.pipelines.file_import",
    "skuway.shop.pipelines.late_images",
    "skuway.shop.receiver.job",
    "skuway.shop.reports.watching",
    "skuway.shop.uploads.drop_folder",
    "skuway.undo.in_hub",
    "skuway.undo.in_shop",
)


def load_job_modules() -> None:
    for name in JOB_MODULES:
        import_module(name)
