import gc
import logging
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import skuway.job_modules  # noqa: F401

# Every module in tests/support is a plugin, so its fixtures need no import.
pytest_plugins = [
    f"tests.support.{module.stem}" for module in sorted(Path(__file__).parent.glob("support/*.py"))
]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


# A test has a marker if it uses one of these fixtures, also by way of another.
MARKERS = {
    "outside_data": {"shared"},
    "needs_server": {"mariadb_database", "single_store_database", "postgresql_template", "browser"},
}


@pytest.fixture(autouse=True)
def usual_log_level():
    """A command that an earlier test ran in this process may have turned warnings off."""
    logging.getLogger("skuway").setLevel(logging.NOTSET)


def pytest_configure(config):
    config.addinivalue_line("markers", "outside_data: reads the folder ../shared")
    config.addinivalue_line("markers", "needs_server: uses MariaDB, PostgreSQL or Chromium")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for marker, fixtures in MARKERS.items():
            if fixtures.intersection(item.fixturenames):
                item.add_marker(marker)


def pytest_collection_finish():
    """Imported modules live until the end, so the garbage collector need not visit them."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is installed, as in CI, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped, and NO_SKIPS is set: {report.longrepr}"
    return report
