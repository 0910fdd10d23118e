"""A live server, and Chromium pages on it that fail their test on any console error."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support.app_clients import PASSWORD, ensure_user

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
PATIENCE_MILLISECONDS = 20_000


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in this thread, so it does not outlive its module."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    installed = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed)


@contextmanager
def worker_beside_playwright(installation):
    """DBOS will not start or stop in a thread that runs an event loop."""
    from skuway.runtime.jobs.worker import Worker

    with ThreadPoolExecutor(1) as thread:
        running = ExitStack()
        thread.submit(running.enter_context, Worker(installation)).result()
        try:
            yield
        finally:
            thread.submit(running.close).result()


@pytest.fixture
def serve():
    """`serve(installation)` gives its address. Unless `worker=False`, a worker runs its jobs."""
    from skuway.web.server import serving

    addresses = {}
    with ExitStack() as stack:

        def start(installation, *, worker=True):
            if installation not in addresses:
                if worker:
                    stack.enter_context(worker_beside_playwright(installation))
                addresses[installation] = stack.enter_context(serving(installation))
            return addresses[installation]

        yield start


@pytest.fixture
def clicks_wait_for_scripts(monkeypatch):
    """A button shows before its page's scripts have loaded, and does nothing until they have."""
    from playwright.sync_api import Locator

    click = Locator.click

    def click_when_loaded(locator, **options):
        locator.wait_for(state="attached")
        locator.page.wait_for_load_state()
        click(locator, **options)

    monkeypatch.setattr(Locator, "click", click_when_loaded)


@pytest.fixture
def open_page(make_installation, serve, browser, clicks_wait_for_scripts):
    """`open_page(tenant, role)` gives a signed-in page, on which `goto("/jobs")` works.

    It asks for `make_installation` so that the server stops before its installation closes.
    """
    errors = []
    with ExitStack() as stack:

        def open_one(tenant, role="editor", *, name=None, language="en", width=1280, worker=True):
            context = browser.new_context(
                base_url=serve(tenant.installation, worker=worker),
                locale=language,
                viewport={"width": width, "height": width * 10 // 16},
                permissions=["clipboard-read", "clipboard-write"],
            )
            stack.enter_context(context).set_default_timeout(PATIENCE_MILLISECONDS)
            if role:
                form = {"username": ensure_user(tenant, role, name), "password": PASSWORD}
                assert context.request.post("/login", form=form, max_redirects=0).status == 303

            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error.stack or error.message))
            page.on("console", lambda line: is_fault(line) and errors.append(describe(line)))
            return page

        yield open_one
    assert errors == []


def is_fault(line):
    """Chromium also logs every refusal, which is an answer like any other unless of a file."""
    is_refusal = re.search(r"responded with a status of 4\d\d", line.text)
    return line.type == "error" and (not is_refusal or "/static/" in line.location["url"])


def describe(line):
    return f"{line.text} ({line.location['url']})"


def accessibility_faults(page):
    """What axe-core finds serious or critical on the page as it stands."""
    page.evaluate(AXE.read_text(encoding="utf-8"))
    return [
        f"{violation['id']}: {node['target']} {node['failureSummary']}"
        for violation in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        for node in violation["nodes"]
        if node["impact"] in ("serious", "critical")
    ]
