"""The modules that declare jobs and scans. A process that runs them loads them all."""

from importlib import import_module

JOB_MODULES = (
    "skuway.hub.editing.bulk_actions",
    "skuway.hub.follow.jobs",
    "skuway.hub.follow.looking",
    "skuway.hub.intake.dry_run",
    "skuway.hub.editing.edits",
    "skuway.hub.publish.outbox.job",
    "skuway.hub.publish.feedback.job",
    "skuway.hub.intake.job",
    "skuway.hub.intake.late_images",
    "skuway.hub.intake.release",
    "skuway.hub.intake.suppliers.sources",
    "skuway.hub.publish.upkeep",
    "skuway.maintenance.retention.history",
    "skuway.maintenance.retention.jobs",
    "skuway.runtime.sharing.cache_scan",
    "skuway.runtime.jobs.foreground",
    "skuway.runtime.notify.alerts",
    "skuway.runtime.notify.messages",
    "skuway.importer.bulk.consumer",
    "skuway.importer.pipelines.file_import",
    "skuway.importer.pipelines.late_images",
    "skuway.importer.receiver.job",
    "skuway.importer.reports.watching",
    "skuway.importer.pipelines.uploads.drop_folder",
    "skuway.undo.in_hub",
    "skuway.undo.in_shop",
)


def load_job_modules() -> None:
    for name in JOB_MODULES:
        import_module(name)
