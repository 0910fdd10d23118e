from decimal import Decimal

import pytest
from sqlalchemy import func, select

from skuway.hub.catalog.conflicts import Basis
from skuway.hub.catalog.history import changes_since, history, product_at, versions_by_job
from skuway.hub.catalog.records import Cause, Kind
from skuway.hub.catalog.rows import get_product
from skuway.hub.catalog.tables import outbox, products, versions
from skuway.hub.catalog.writing import Catalog
from skuway.product.change import ADMIN, Action, Category, Image, Members, ProductChange
from skuway.product.fields import FieldChange, reverting
from skuway.product.outcome import Result
from skuway.product.problem import Origin
from skuway.product.stored_images import stored_digest
from tests.support.image_server import image_bytes

ANNA = Cause(Kind.EDIT, "anna", job_id=7)
BRUNO = Cause(Kind.EDIT, "bruno")


def change(sku="A", store=ADMIN, **values):
    return ProductChange(sku, values={store: values})


def rows(tenant):
    with tenant.database.read() as connection:
        count = select(func.count())
        return [connection.scalar(count.select_from(t)) for t in (products, versions, outbox)]


def defaults(catalog, sku="A"):
    return get_product(catalog.tenant, sku).document.values[ADMIN]


@pytest.fixture
def catalog(tenant):
    return Catalog(tenant)


def test_a_new_product_is_enabled_and_gets_a_row_a_version_and_an_outbox_row(each_tenant):
    catalog = Catalog(each_tenant)
    new = change(" A ", name="Canapé", price="12.50", color="Red")
    new.attribute_set, new.origin = "Furniture", Origin("a.json", 3, "item")

    (saved,) = catalog.save([new], ANNA)

    red = catalog.structure.attribute("color").option("Red").value
    assert saved.result is Result.CREATED
    assert defaults(catalog, "a") == {"status": 1, "name": "Canapé", "price": 12.5, "color": red}
    assert get_product(each_tenant, "a").document.attribute_set == 9
    assert rows(each_tenant) == [1, 1, 1]
    (version,) = history(each_tenant, "A")
    assert (version.cause, version.origin) == (ANNA, new.origin)


def test_no_difference_writes_nothing(each_tenant):
    catalog = Catalog(each_tenant)
    catalog.save([change(name="Sofa", price=Decimal("10.00"))], ANNA)

    (saved,) = catalog.save([change("a", price=10)], ANNA)

    assert saved.result is Result.UNCHANGED
    assert rows(each_tenant) == [1, 1, 1]


def test_a_bad_product_is_refused_alone_with_all_its_problems(catalog):
    bad = change("B", name="Bad", price="free", color="Mauve")

    results = catalog.save([change(name="Good", price=5), bad, change("")], ANNA)

    assert [one.result for one in results] == [Result.CREATED, Result.REFUSED, Result.REFUSED]
    assert [(p.sku, p.field) for p in results[1].problems] == [("B", "price"), ("B", "color")]
    assert rows(catalog.tenant) == [1, 1, 1]


def test_text_with_a_nul_is_refused_on_both_databases(each_tenant):
    changes = [change(name="a\0b"), change("B\0"), change("C", name="a\\u0000b", price=5)]

    results = Catalog(each_tenant).save(changes, ANNA)

    assert [one.result for one in results] == [Result.REFUSED, Result.REFUSED, Result.CREATED]


def test_a_failure_in_the_callers_transaction_takes_back_all_three_rows(catalog):
    def save_and_fail():
        with catalog.tenant.database.write():
            catalog.save([change(name="Sofa", price=5)], ANNA)
            raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        save_and_fail()
    assert rows(catalog.tenant) == [0, 0, 0]


def test_a_dry_run_tells_the_differences_and_writes_nothing(catalog):
    catalog.save([change(name="Sofa", price=10)], ANNA)

    (saved,) = catalog.save([change(name="Sofa", price=8)], ANNA, dry_run=True)

    assert saved.changes == [FieldChange("price", 10, 8)]
    assert rows(catalog.tenant) == [1, 1, 1]


def test_a_value_stands_in_every_scope_where_the_shop_stores_it(catalog):
    catalog.save([change(name="Sofa", price=10)], ANNA)

    (saved,) = catalog.save([change(store="fr", name="Canapé", price=12, weight=3)], ANNA)

    assert saved.after == {"name@fr": "Canapé", "price@fr": 12, "price@en": 12, "weight": 3}


def test_only_a_field_that_both_changed_is_a_conflict(each_tenant):
    catalog = Catalog(each_tenant)
    catalog.save([change(name="Sofa", price=10)], ANNA)
    catalog.save([change(price=11)], BRUNO)
    seen = Basis({"a": 1})

    (clash,) = catalog.save([change(name="Couch", price=12)], ANNA, basis=seen)
    assert clash.result is Result.REFUSED
    assert [(c.field, c.theirs, c.ours, c.who) for c in clash.conflicts] == [
        ("price", 11, 12, "bruno")
    ]
    assert defaults(catalog)["name"] == "Sofa"

    (apart,) = catalog.save([change(name="Couch", price=11)], ANNA, basis=seen)
    assert apart.result is Result.UPDATED


def test_taking_back_a_job_keeps_a_field_that_was_changed_again(catalog):
    catalog.save([change(name="Sofa", price=10)], BRUNO)
    edit = change(name="Couch", price=11, weight=2)
    edit.categories = Members([Category(3)])
    catalog.save([edit], ANNA)
    catalog.save([change(price=12)], BRUNO)

    [[[version]]] = versions_by_job(catalog.tenant, 7)
    basis = Basis({"a": version.number}, writes_the_rest=True)
    (saved,) = catalog.save([reverting("A", version.changes)], BRUNO, basis=basis)

    assert [(one.code, one.field) for one in saved.problems] == [("conflict", "price")]
    assert defaults(catalog) == {"status": 1, "name": "Sofa", "price": 12, "weight": None}
    assert saved.product.document.categories.put == []


def test_every_earlier_version_can_be_rebuilt(catalog):
    catalog.save([change(name="Sofa", price=4), change(price=5)], ANNA)
    catalog.save([ProductChange("A", Action.DELETE), change(name="Bed", price=4)], ANNA)

    seen = [product_at(catalog.tenant, "A", number) for number in (1, 2, 3, 4)]

    assert [one and one.values[ADMIN] for one in seen] == [
        {"status": 1, "name": "Sofa", "price": 4},
        {"status": 1, "name": "Sofa", "price": 5},
        None,
        {"status": 1, "name": "Bed", "price": 4},
    ]
    assert changes_since(catalog.tenant, "A", 1) == [FieldChange("name", "Sofa", "Bed")]


def test_an_uploaded_image_is_stored_by_content(catalog):
    content = image_bytes("red")
    upload = change(name="Sofa", price=5)
    upload.images = Members([Image("Front view.jpeg", content), Image("page.jpg", b"<html>")])

    (saved,) = catalog.save([upload], ANNA)

    (image,) = saved.product.document.images.put
    assert catalog.tenant.files.read(stored_digest(image.source)) == content
    assert [problem.code for problem in saved.problems] == ["not_an_image"]


def test_tenants_see_nothing_of_each_other(make_installation):
    installation = make_installation("[tenants.other]")
    Catalog(installation.tenant()).save([change(name="Sofa", price=5)], ANNA)

    (saved,) = Catalog(installation.tenant("other")).save([change(name="Bed", price=5)], ANNA)

    assert saved.result is Result.CREATED
    assert get_product(installation.tenant(), "A").document.values[ADMIN]["name"] == "Sofa"
