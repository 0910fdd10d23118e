"""Suppliers of a shop that has EANs, driven through the command line."""

import json

from tests.support.installations import run_command

EAN_ATTRIBUTES = """\
attribute_code,attribute_set_name,frontend_input,frontend_label,is_global
ean,Furniture,text,EAN,1
maker_ref,Furniture,text,Maker's reference,1
"""
FIELDS = {"ref": "sku", "stock": "qty", "model": "parent_sku"}


def import_into_shop(site, content, name="products.csv"):
    (path := site.installation.folder / name).write_text(content)
    result = run_command(site.installation, "import", path)
    assert result.exit_code == 0, result.output


def add_own_products(site, *rows):
    """Each row is `sku,name,ean`. Only the shop has them, with a price of 100 and 7 in stock."""
    header = "sku,name,ean,price,qty,attribute_set_code,product_type,product_websites\n"
    import_into_shop(site, header + "".join(f"{row},100,7,Furniture,simple,base\n" for row in rows))


class Supplier:
    """`header` names its columns, each a field or a key of FIELDS."""

    def __init__(self, site, name, header, *options):
        self.site, self.name, self.header = site, name, header
        columns = [f"--column={one}={FIELDS.get(one, one)}" for one in header.split(",")]
        fixed = ["--fixed=attribute_set_code=Furniture", "--fixed=product_websites=base"]
        self.save(*columns, *fixed, *options)

    def run(self, command, *arguments):
        return run_command(self.site.installation, "supplier", command, self.name, *arguments)

    def save(self, *options):
        result = self.run("save", *options)
        assert result.exit_code == 0, result.output

    def upload(self, *rows, options=()):
        """Return the job, or with `--dry-run` the preview, as `--json` prints it."""
        path = self.site.installation.folder / f"{self.name}.csv"
        path.write_text("\n".join([self.header, *rows, ""]))
        return json.loads(self.run("upload", path, "--json", *options).stdout)

    def deliver(self, *rows):
        """Upload, and let the shop have it."""
        job = self.upload(*rows)
        self.site.beat(may_fail=True)
        return job


def stock_of(site, sku):
    stock = site.in_shop(sku).change.stock
    return stock["qty"], bool(stock["is_in_stock"])


def codes_of(job):
    return {(problem.get("sku"), problem["code"]) for problem in job["problems"]}
