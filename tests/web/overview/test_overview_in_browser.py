from playwright.sync_api import expect

from skuway.runtime.storage.stale_caches import find_stale, record_stale
from skuway.web.server import serving
from tests.support.app_clients import token_for
from tests.support.browser import accessibility_faults
from tests.support.bulk_api import BulkApi, new_item
from tests.support.hub import sofa
from tests.web.jobs.sample_jobs import enqueue


def test_stale_caches_are_named_until_someone_marks_them_done(site, open_page):
    job_id = enqueue(site.tenant, "attributes.csv")
    site.beat()
    record_stale(site.tenant, ["eav"], job_id)
    page = open_page(site.tenant, worker=False)

    for path in ("/", f"/jobs/{job_id}"):
        page.goto(path)
        expect(page.get_by_text("bin/magento cache:clean eav")).to_be_visible()
    assert accessibility_faults(page) == []
    with page.expect_navigation():
        page.get_by_role("button", name="Mark as done").click()

    assert find_stale(site.tenant) is None


def test_an_open_page_asks_again_and_says_when_it_has_lost_the_server(tenant, browser):
    headers = {"Authorization": f"Bearer {token_for(tenant)}"}
    with browser.new_context(extra_http_headers=headers) as context:
        page = context.new_page()
        page.clock.install()
        with serving(tenant.installation) as address:
            page.goto(address)
            expect(page.get_by_text("Loading…")).to_have_count(0)
            with page.expect_response("**/connections"):
                page.clock.fast_forward(20_000)
            expect(page.get_by_role("alert")).to_be_hidden()

        page.clock.fast_forward(20_000)
        expect(page.get_by_role("alert")).to_contain_text("Skuway does not answer")

        with serving(tenant.installation, port=int(address.rpartition(":")[2])):
            page.clock.fast_forward(20_000)
            expect(page.get_by_role("alert")).to_be_hidden()


def test_no_page_is_wider_than_a_phone_even_under_a_long_name(site, open_page, make_client):
    BulkApi(site.tenant, make_client(site.tenant)).send(new_item("B"), new_item("C", price="x"))
    site.send(sofa("A", {"color": "Mauve"}), sofa("D", price=0), sofa("E", price="x"))
    name = "marie-antoinette.de.la.tour.d.auvergne@grand-comptoir.example"
    page = open_page(site.tenant, "admin", name=name, language="fr", width=390, worker=False)
    hidden_width = """Math.max(...[document.documentElement,
        ...document.querySelectorAll('.table-stacks')].map((one) => {
          const box = one.closest('.table-responsive') ?? one;
          return box.scrollWidth - box.clientWidth;
        }))"""

    for path in ("/", "/mappings", "/bulk-requests", "/held-values", "/jobs", "/jobs/2", "/access"):
        page.goto(path)
        assert page.evaluate(hidden_width) == 0, path

    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.evaluate(hidden_width) == 0
    expect(page.get_by_role("button", name="Retirer")).to_be_in_viewport(ratio=1)
