from tests.magento.loader.test_fixed_taxes import ECO_TAX
from tests.support.installations import run_command


def test_a_suppliers_column_feeds_a_fixed_product_tax(site, tmp_path):
    attribute, delivery = tmp_path / "attribute.csv", tmp_path / "delivery.csv"
    attribute.write_text("\n".join(map(str.strip, ECO_TAX.strip().splitlines())) + "\n")
    delivery.write_text('Ref,Name,Price,Tax\nA,Chair,10,"country=FR,value=1.50"\n')
    columns = ("Ref=sku", "Name=name", "Price=price", "Tax=eco")
    mapping = [f"--column={column}" for column in columns]

    for arguments in (
        ("import", attribute),
        ("supplier", "save", "acme", *mapping, "--fixed=attribute_set_code=Furniture"),
        ("supplier", "upload", "acme", delivery),
    ):
        result = run_command(site.installation, *arguments)
        assert result.exit_code == 0, result.output
    site.beat()

    assert site.sql("SELECT country, value FROM {weee_tax}") == [("FR", 1.5)]
