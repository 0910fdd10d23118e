import pytest

from skuway.exchange.tree import ExchangeUnavailable, Tree
from skuway.importer.pipelines.bunches import released_bunches

FIRST, SECOND = "product-import_x-1_01.csv", "product-import_x-1_02.csv"
CHAIR = "sku,name,price,attribute_set_code,product_type\nA,Chair,10,Default,simple\n"


def bunches(names, markers):
    return [[part.name for part in bunch.parts] for bunch in released_bunches(names, markers)]


@pytest.mark.parametrize(
    ("markers", "is_released"),
    [
        ({}, False),
        ({"product-import.ok": [FIRST, SECOND]}, True),
        ({"product-import_x-1.ok": [FIRST.upper(), SECOND]}, True),
        ({"product-import_x-1_01.ok": [], "product-import_x-1_02.OK": []}, True),
        ({"product-import.ok": []}, False),
        ({"product-import.ok": [FIRST]}, False),
        ({"product-import.ok": [FIRST, SECOND, "product-import_x-1_03.csv"]}, False),
    ],
)
def test_a_bunch_is_released_only_when_all_its_files_are_there_and_marked(markers, is_released):
    assert bunches([SECOND, FIRST], markers) == ([[FIRST, SECOND]] if is_released else [])


def test_files_join_by_identifier_and_pipeline_in_the_order_of_loading():
    names = ["product-import_a_01.csv", "category-import_A_01.csv", "product-import_b_01.csv"]
    names.append("product-import-price_a_01.csv")

    assert bunches(names, {"all.ok": names}) == [[names[1], names[0]], [names[3]], [names[2]]]


def drop(root, files):
    folder = root / "var/pacemaker/import"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def exchange(api):
    return api.tenant.installation.folder / "exchange"


def test_a_released_bunch_becomes_one_pipeline_and_leaves_the_folder(make_api, ftp_exchange):
    api = make_api(f'exchange = "{ftp_exchange.url}"')
    folder = drop(ftp_exchange.root, {FIRST: CHAIR, SECOND: "sku,price\nA,12\n"})
    api.beat()
    assert api.skus() == []

    later = "product-import_y_01.csv"
    drop(ftp_exchange.root, {"product-import.ok": f"{FIRST}\r\n{SECOND}\r\n{later}\r\n"})
    api.beat()

    assert api.value("A", "price") == 12
    assert [one["name"] for one in api.pipeline(1)["uploads"]] == [FIRST, SECOND]
    assert {one.name: one.read_text() for one in folder.iterdir()} == {
        "product-import.ok": f"{later}\n"
    }


@pytest.mark.parametrize("removals", [0, 1, 2])
def test_a_bunch_is_taken_once_though_clearing_it_away_is_cut_short(
    api, exchange, monkeypatch, removals
):
    files = {FIRST: CHAIR, SECOND: "sku,price\nA,12\n", "product-import.ok": f"{FIRST}\n{SECOND}"}
    folder = drop(exchange, files)
    remove, allowed = Tree.remove, iter(range(removals))

    def failing(tree, path):
        if next(allowed, None) is None:
            raise ExchangeUnavailable("The connection was cut.")
        remove(tree, path)

    with monkeypatch.context() as patch:
        patch.setattr(Tree, "remove", failing)
        assert api.beat(may_fail=True).failed_scans
    api.beat()

    assert [one["state"] for one in api.client.get("/api/pipelines").json()] == ["success"]
    assert list(folder.iterdir()) == []


def test_a_name_used_again_is_imported_again(api, exchange):
    for text in (CHAIR, "sku,price\nA,12\n"):
        drop(exchange, {FIRST: text, "product-import_x-1_01.ok": ""})
        api.beat()

    assert api.value("A", "price") == 12


def test_a_released_file_that_no_pipeline_takes_is_reported_and_the_others_load(api, exchange):
    drop(exchange, {"customers.csv": "", "customers.ok": "", FIRST: CHAIR, "all.ok": FIRST})

    (failure,) = api.beat(may_fail=True).failed_scans

    assert failure.error.startswith("customers.csv: ")
    assert api.skus() == ["A"]


def test_dropped_files_wait_for_their_cron_time_and_hold_back_nothing(make_api):
    api = make_api('pipelines.cron.import_catalog = "0 3 29 2 *"')
    drop(api.tenant.installation.folder / "exchange", {FIRST: CHAIR, "all.ok": FIRST})
    api.beat()

    api.start({"by-hand.csv": CHAIR})
    api.beat()

    waiting = api.pipeline(1)
    assert (waiting["state"], waiting["reason"]) == ("pending", "Its time has not come.")
    assert waiting["not_before"].endswith("-02-29T03:00:00Z")
    assert api.pipeline(2)["state"] == "success"
