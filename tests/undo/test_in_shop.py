import json

from skuway.importer.snapshots import earlier_keeper
from skuway.magento.database.shop import open_shop
from skuway.magento.loader import LoadOptions, load
from skuway.product.change import Action, ProductChange
from skuway.runtime.jobs.foreground import recorded_import
from skuway.runtime.jobs.records import list_jobs
from tests.support import loading
from tests.support.hub import sofa
from tests.support.installations import run_command


def test_an_import_into_another_shop_is_undone_where_nothing_changed_since(
    tenant, any_shop_url, any_shop, tmp_path
):
    loading.create(any_shop, *(loading.product(sku, name=sku, price=100) for sku in "AB"))
    file = tmp_path / "prices.csv"
    file.write_text("sku,name,price\nA,New A,1\nB,New B,1\nC,New C,1\n")
    run_command(tenant.installation, "import", file, "--shop", any_shop_url, "--keep-undo")
    loading.run(any_shop, loading.change("B", price=70))
    job_id = list_jobs(tenant)[0].id

    wrong_shop = run_command(tenant.installation, "undo", job_id)
    assert (wrong_shop.exit_code, "--shop URL" in wrong_shop.output) == (1, True)
    result = run_command(tenant.installation, "undo", job_id, "--shop", any_shop_url, "--json")

    job = json.loads(result.stdout)
    assert (result.exit_code, job["counts"]) == (0, {"restored": 2, "disabled": 1})
    assert [(one["sku"], one["field"]) for one in job["problems"]] == [("B", "price")]
    fields = (("A", "price"), ("B", "price"), ("B", "name"), ("C", "status"))
    assert [loading.stored(any_shop, *field)["admin"] for field in fields] == [100, 70, "B", 2]


def test_deleted_products_of_every_type_come_back(each_tenant):
    media = each_tenant.shop_media
    with open_shop(each_tenant.shop_url) as shop:
        products = loading.one_of_each_type()
        loading.create(shop, *products, media=media)
        before = loading.state(shop)
        with recorded_import(each_tenant, "Delete", "test") as job:
            deletions = [ProductChange(product.sku, Action.DELETE) for product in products]
            list(load(shop, deletions, LoadOptions(keep_earlier=earlier_keeper(job, shop, media))))
        assert loading.state(shop) != before

        result = run_command(each_tenant.installation, "undo", job.id)

        assert result.exit_code == 0, result.output
        assert loading.state(shop) == before


def test_bulk_requests_are_undone_on_both_paths(make_site, make_client):
    site = make_site("bulk.threshold = 1")
    site.send(sofa("A"), sofa("B"))
    client = make_client(site.tenant)
    before = [site.in_shop(sku) for sku in "AB"]

    for skus in ("A", "AB"):
        items = [{"product": {"sku": sku, "price": 1}} for sku in skus]
        assert client.post("/rest/async/bulk/V1/products", json=items).status_code == 202
        site.beat()
        assert site.value("price", store="fr") == 1

        request = list_jobs(site.tenant, kinds=["bulk_request"])[0]
        assert run_command(site.installation, "undo", request.id).exit_code == 0
        assert [site.in_shop(sku) for sku in "AB"] == before
