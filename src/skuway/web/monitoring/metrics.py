"""A tenant's gauges, read from the database at each scrape."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from skuway.hub.catalog.outbox_tables import exports
from skuway.hub.catalog.rows import state_counts
from skuway.hub.publish.overview import backlog
from skuway.runtime.jobs.presence import living_workers
from skuway.runtime.jobs.records import count_jobs, list_scans
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now


class TenantMetrics(Collector):
    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant

    def collect(self) -> Iterator[GaugeMetricFamily]:
        tenant = self._tenant
        unpublished, oldest = backlog(tenant)
        yield self._gauge("unpublished_changes", "Changes not yet exported.", unpublished)
        yield self._gauge(
            "oldest_unpublished_change_seconds",
            "The age of the oldest change not yet exported.",
            _age(oldest),
        )
        with tenant.database.read() as connection:
            sent = select(func.min(exports.c.sent_at)).filter_by(tenant=tenant.name)
            first_sent = connection.scalar(sent)
        yield self._gauge(
            "oldest_unanswered_export_seconds",
            "The age of the oldest export without the shop's feedback.",
            _age(first_sent),
        )
        yield self._gauges("products", "Products by state.", "state", state_counts(tenant))
        yield self._gauges("jobs", "Kept jobs by state.", "state", count_jobs(tenant))
        yield self._gauge("workers", "Living workers.", len(living_workers(tenant.installation)))

        scans = list_scans(tenant)
        failing = {scan.name: bool(scan.error) for scan in scans}
        yield self._gauges("scan_failing", "1 if the scan's last run failed.", "scan", failing)
        ages = {scan.name: _age(scan.ran_at) for scan in scans if scan.ran_at}
        yield self._gauges("scan_age_seconds", "The time since the scan last ran.", "scan", ages)

    def _gauge(self, name: str, meaning: str, value: float) -> GaugeMetricFamily:
        gauge = GaugeMetricFamily(f"skuway_{name}", meaning, labels=["tenant"])
        gauge.add_metric([self._tenant.name], value)
        return gauge

    def _gauges(
        self, name: str, meaning: str, label: str, values: Mapping[Any, float]
    ) -> GaugeMetricFamily:
        gauge = GaugeMetricFamily(f"skuway_{name}", meaning, labels=["tenant", label])
        for key, value in values.items():
            gauge.add_metric([self._tenant.name, str(key)], value)
        return gauge


def _age(moment: datetime | None) -> float:
    return (now() - moment).total_seconds() if moment else 0
