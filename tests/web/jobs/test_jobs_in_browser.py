from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.installations import run_due_work
from tests.web.jobs.sample_jobs import MARKUP, enqueue


def test_a_failed_job_is_found_from_the_overview_retried_and_read(open_page, tenant):
    enqueue(tenant, MARKUP, "fail")
    run_due_work(tenant, may_fail=True)
    page = open_page(tenant, worker=False)
    page.goto("/")
    expect(page.get_by_text("Loading…")).to_have_count(0)
    assert accessibility_faults(page) == []

    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_text("The file ends in the middle of a row.")).to_be_visible()
    page.get_by_role("button", name="Retry").click()
    expect(page.get_by_text("No worker is running")).to_be_visible()

    run_due_work(tenant)

    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP} Finished")
    expect(page.get_by_role("cell", name=f'"{MARKUP}" is not an option.')).to_have_count(5)
    assert accessibility_faults(page) == []

    page.get_by_role("link", name="See all 120").click()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("101–120 of 120")).to_be_visible()
    assert accessibility_faults(page) == []


def test_a_viewer_sees_a_held_job_and_an_editor_approves_it_in_french(open_page, tenant):
    enqueue(tenant, "other.json")
    enqueue(tenant, "sofas.json", "hold")
    run_due_work(tenant)

    viewer = open_page(tenant, "viewer", worker=False)
    viewer.goto("/jobs?show=held")
    assert accessibility_faults(viewer) == []
    expect(viewer.get_by_role("link", name="other.json")).to_have_count(0)
    viewer.get_by_role("link", name="sofas.json").click()
    expect(viewer.get_by_text("It would cut 812 prices.")).to_be_visible()
    expect(viewer.get_by_role("main").get_by_role("button")).to_have_count(0)

    editor = open_page(tenant, language="fr", worker=False)
    editor.goto(viewer.url)
    editor.get_by_role("button", name="Approuver").click()
    editor.get_by_role("dialog").get_by_role("button", name="Approuver").click()

    expect(editor.get_by_text("Approuvée par")).to_be_visible()
