"""Importing this declares every kind of job, scan and source. Entry points that run them do."""

# ruff: noqa: F401
import skuway.hub.editing.bulk_actions
import skuway.hub.editing.edits
import skuway.hub.editing.structure_edits
import skuway.hub.follow.index_lag
import skuway.hub.follow.jobs
import skuway.hub.follow.looking
import skuway.hub.intake.dry_run
import skuway.hub.intake.feeds.jobs
import skuway.hub.intake.folders
import skuway.hub.intake.job
import skuway.hub.intake.late_images
import skuway.hub.intake.release
import skuway.hub.intake.structure_file
import skuway.hub.intake.suppliers.sources
import skuway.hub.publish.feedback.job
import skuway.hub.publish.outbox.job
import skuway.hub.publish.upkeep
import skuway.importer.bulk.consumer
import skuway.importer.pipelines.drop_folder
import skuway.importer.pipelines.file_import
import skuway.importer.pipelines.late_images
import skuway.importer.receiver.job
import skuway.importer.reports.watching
import skuway.maintenance.retention.history
import skuway.maintenance.retention.jobs
import skuway.runtime.jobs.foreground
import skuway.runtime.notify.alerts
import skuway.runtime.notify.messages
import skuway.runtime.sharing.cache_scan
import skuway.undo.in_hub
import skuway.undo.in_shop
