"""Files as merchants and suppliers really write them, through the hub."""

import io
from decimal import Decimal

import pytest

from skuway.formats.supplier.layout import Column, Layout
from skuway.hub.catalog.records import Cause, Kind
from skuway.hub.catalog.writing import Catalog
from skuway.hub.editing.mappings import create_in_shop
from skuway.hub.intake.job import submit
from skuway.hub.intake.mapping.terms import Term, TermKind
from skuway.hub.intake.suppliers.store import Supplier, save_supplier
from skuway.runtime.jobs.records import iter_problems
from tests.support import loading
from tests.support.hub import Site, logidav_file, only, sofa
from tests.support.image_server import image_bytes
from tests.support.installations import run_command

NEW = "sku,attribute_set_code,product_websites,name,price"
CLEAR = "__EMPTY__VALUE__"


class Hub(Site):
    def upload(self, content, source="magento", name="a.csv"):
        """Take a file all the way to the shop, and return the codes of its problems."""
        content = content if isinstance(content, bytes) else f"{content}\n".encode()
        file = self.tenant.files.put(io.BytesIO(content))
        job_id = submit(self.tenant, source, file, name, "anna")
        self.beat(may_fail=True)
        self.problems = list(iter_problems(self.tenant, job_id))
        return sorted(one.code for one in self.problems)

    def logidav_upload(self, *products):
        return self.upload(logidav_file(*products), "logidav", "a.json")

    def supplier_upload(self, content, **fields):
        columns = [Column(header, *field.split("@")) for header, field in fields.items()]
        fixed = {"attribute_set_code": "Furniture", "product_websites": "base"}
        save_supplier(self.tenant, Supplier("acme", Layout(columns, fixed)))
        return self.upload(content, "acme")

    def create(self, *skus, **cells):
        more = "".join(f',"{cell}"' for cell in cells.values())
        rows = [f'{sku},Furniture,"base,germany",Name {sku},100{more}' for sku in skus]
        assert self.upload("\n".join([",".join([NEW, *cells]), *rows])) == []

    def count(self, table):
        return self.sql(f"SELECT COUNT(*) FROM {{{table}}}")[0][0]


@pytest.fixture
def hub(make_installation):
    return Hub(make_installation('[images]\nallowed_hosts = ["127.0.0.1"]\n'))


def test_a_store_views_row_reaches_only_that_view(hub):
    hub.create("A", color="Blue", category_ids=3)

    assert hub.upload("sku,_store,name\nA,fr,Lampe") == []
    assert hub.upload(f"sku,store_view_code,categories\nA,de,{CLEAR}") == ["not_by_store"]

    assert (hub.value("name"), hub.value("name", store="fr")) == ("Name A", "Lampe")
    assert len(hub.in_shop().change.categories.put) == 1


def test_one_websites_price_never_becomes_everyones(hub):
    hub.create("A", "B")
    hub.sql("UPDATE {core_config_data} SET value = '0' WHERE path = 'catalog/price/scope'")

    codes = hub.upload("sku,store_view_code,price\nA,de,170\nB,,90\nB,de,170")

    assert codes == ["not_by_store", "two_values"]
    assert hub.logidav_upload(only(price=170, store_id="de")) == ["not_by_store"]
    assert (hub.value("price"), hub.value("price", "B")) == (100, 100)


def test_one_choice_keeps_the_others_and_the_marker_clears_a_list(hub):
    choice = "name=Wrap,type=drop_down,price=%s,option_title=%s"
    hub.create("B")
    hub.create(
        "A", custom_options=f"{choice % (2, 'Gold')}|{choice % (1, 'Plain')}", upsell_skus="B"
    )

    header = "sku,custom_options,upsell_skus,upsell_position"
    assert hub.upload(f'{header}\nA,"{choice % (3, "Gold")}",{CLEAR},{CLEAR}') == []

    lamp = hub.in_shop().change
    choices = lamp.custom_options.put[0].choices
    assert [(one.title, one.price) for one in choices] == [("Gold", 3), ("Plain", 1)]
    assert lamp.links["upsell"].put == []


@pytest.mark.parametrize("origin", ["shop", "hub"])
def test_an_export_keeps_the_labels_of_the_roles(hub, image_server, tmp_path, origin):
    url = image_server.serve("/a.jpg", image_bytes("red"))
    hub.create("A", base_image=url, base_image_label="Big", small_image=url, small_image_label="S")
    export = tmp_path / "export.csv"
    assert run_command(hub.installation, "export", export, "--from", origin).exit_code == 0

    assert hub.upload(export.read_bytes()) == []
    assert hub.in_shop().change.images.put[0].label == "Big"
    assert hub.value("small_image_label") == "S"
    assert hub.sql("SELECT COUNT(*) FROM {catalog_product_entity_varchar} WHERE value = 'Big'") == [
        (1,)
    ]


def test_a_path_is_found_or_refused_and_never_makes_a_root(hub):
    before = hub.count("catalog_category_entity")
    cells = {
        "A": "Meubles/Tables",
        "B": "Default Category/Sale|Default Category/Furniture",
        "C": "Default Category > Sale",
    }
    rows = [f"{sku},Furniture,base,{sku},1,{cell}" for sku, cell in cells.items()]

    assert hub.upload("\n".join([f"{NEW},categories", *rows])) == ["unknown_category"]
    assert 'Did you mean "Default Category/Furniture/Tables"?' in hub.problems[0].remedy

    assert [len(hub.in_shop(sku).change.categories.put) for sku in "BC"] == [2, 1]
    assert (hub.in_shop("A"), hub.count("catalog_category_entity")) == (None, before)


def test_a_store_views_label_finds_its_option(hub):
    hub.create("A", color="Red")

    assert (
        hub.supplier_upload("Ref,N,P,C\nB,B,1,Rouge", Ref="sku", N="name", P="price", C="color")
        == []
    )
    assert hub.logidav_upload(sofa("C", {"color": "rouge"})) == []
    assert hub.value("color") == hub.value("color", "B") == hub.value("color", "C")


def test_an_option_created_for_a_swatch_shows_its_label(hub, write_file):
    header = "attribute_code,attribute_set_name,frontend_input,attribute_option_values"
    file = write_file(f"{header},additional_data\nfit,Furniture,select,S,swatch_input_type=text\n")
    assert run_command(hub.installation, "import", file).exit_code == 0
    fields = {"R": "sku", "N": "name", "P": "price", "F": "fit"}
    assert hub.supplier_upload("R,N,P,F\nA,A,1,XXL", **fields) == ["unmapped"]

    create_in_shop(hub.tenant, "acme", Term(TermKind.OPTION, "XXL", "fit"), None, "anna")

    assert hub.sql("SELECT type FROM {eav_attribute_option_swatch} WHERE value = 'XXL'") == [(0,)]


def test_url_keys_are_spelled_as_magento_spells_them(hub):
    hub.create("A", url_key="novyj-stul")

    assert hub.upload("sku,url_key\nA,новый стул") == []
    assert hub.logidav_upload(sofa("H1", name="काला जूता"), sofa("H2", name="कील जीत")) == []

    keys = [hub.value("url_key", sku) for sku in ("A", "H1", "H2")]
    assert keys == ["novyj-stul", "kala-juta", "kil-jit"]


def test_only_the_shops_currency_is_read(hub):
    fields = {"Ref": "sku", "N": "name", "P": "price"}

    assert hub.supplier_upload("Ref,N,P\nA,A,22.00 EUR\nB,B,£22.00", **fields) == ["wrong_currency"]
    assert hub.logidav_upload(sofa("C", price="22 €"), sofa("D", price="$22")) == ["wrong_currency"]
    assert [sku for sku in "ABCD" if hub.in_shop(sku)] == ["A", "C"]


def test_damaged_cells_and_totals_are_no_products(hub):
    rows = "Ref;N;P\n2,24903E+11;Sofa;1\nB;#N/A;1\n#REF!;Rug;1\nD;Mat;1\nTotal;;4"
    damaged = ["cell_error", "cell_error", "rounded_number", "total_row"]

    assert hub.supplier_upload(rows, Ref="sku", N="name", P="price") == damaged
    assert hub.upload(rows.replace("Ref;N;P", "sku;name;price")) == damaged
    assert hub.logidav_upload(sofa("#REF!"), sofa("B", name="#N/A"), only("D")) == damaged[:2]
    assert hub.sql("SELECT sku FROM {catalog_product_entity}") == [("D",)]


def test_a_number_in_json_text_that_can_mean_two_things_is_refused(hub):
    assert hub.logidav_upload(sofa(price="1.299"), sofa("B", price="899")) == ["ambiguous_number"]
    assert (hub.in_shop(), hub.value("price", "B")) == (None, 899)


def test_a_title_and_an_unused_repeated_header_change_nothing(hub):
    rows = "Tarif 2027;Édition du 31/12/2026;;;\n\nRef;N;P;Note;Note\nA;Lampe;49,90;x;y"

    codes = hub.supplier_upload(rows, Ref="sku", N="name", P="price", Note="")

    assert (codes, hub.value("price")) == ([], Decimal("49.90"))


def test_values_that_contradict_each_other_get_a_warning_on_every_path(hub):
    hub.create("A", "B", "C")
    dates = {"special_from_date": "2026-03-02", "special_to_date": "2026-03-01"}
    both = ["dates_out_of_order", "special_price_above_price"]

    assert hub.logidav_upload(only("A", {"special_price": 120, **dates})) == both
    assert hub.supplier_upload("R,S\nB,120", R="sku", S="special_price") == both[1:]
    assert hub.upload(f"{NEW},product_type\nP,Furniture,base,P,5,configurable") == [
        "price_on_parent"
    ]
    edit = loading.change("C", special_price=120, **dates)
    (saved,) = Catalog(hub.tenant).save([edit], Cause(Kind.EDIT, "anna"))
    assert sorted(one.code for one in saved.problems) == both
