"""A tenant's shop as `open_shop` takes it: its settings, and the record of its stale caches."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

from skuway.runtime.storage.shop_command import ShopCommand
from skuway.runtime.storage.stale_caches import clean_stale, record_stale

if TYPE_CHECKING:
    from skuway.runtime.storage.installation import Tenant


@dataclass
class _RunningJob:
    tenant_name: str
    id: int
    wrote_for: "Tenant | None" = None
    """Set once a cache is stale. It has the settings of the shop that was written to."""


_running_job: ContextVar[_RunningJob | None] = ContextVar("running_job", default=None)


@contextmanager
def cleaning_caches_once(tenant: "Tenant", job_id: int) -> Iterator[None]:
    """Attribute the shop's stale caches to a job, and clean them when its attempt ends."""
    job = _RunningJob(tenant.name, job_id)
    token = _running_job.set(job)
    try:
        yield
    finally:
        _running_job.reset(token)
        if job.wrote_for:
            clean_stale(job.wrote_for, job_id)


class TenantShop:
    def __init__(self, tenant: "Tenant") -> None:
        settings = tenant.settings.shop
        self.url = tenant.shop_url
        self.api = settings.api
        self.config = settings.config
        self.media = settings.media
        self.command = (
            ShopCommand(tuple(settings.command), tenant.installation.folder)
            if settings.command
            else None
        )
        self._tenant = tenant
        # Taken now, since the loader's threads do not share the job's context.
        job = _running_job.get()
        self._job = job if job and job.tenant_name == tenant.name else None

    def record_stale_caches(self, caches: Collection[str]) -> None:
        if self._tenant.is_other_shop or (self._tenant.is_sandbox and self.command is None):
            return
        record_stale(self._tenant, caches, self._job.id if self._job else None)
        if self._job:
            self._job.wrote_for = self._tenant

    def finish(self, stale_caches: Collection[str]) -> None:
        if stale_caches:
            # They may have been cleaned while the writes went on.
            self.record_stale_caches(stale_caches)
            if self._job is None:
                clean_stale(self._tenant)
