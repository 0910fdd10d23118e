"""Magento CSV files drawn from a seed: every product type, good rows and bad ones."""

import csv
import io
import random

CLEAR = "__EMPTY__VALUE__"
TYPES = {
    "RED": "simple",
    "BLUE": "simple",
    "PLAIN": "simple",
    "SERVICE": "virtual",
    "MANUAL": "downloadable",
    "SOFA": "configurable",
    "SET": "grouped",
    "KIT": "bundle",
}
_COLOURS = {"RED": "Red", "BLUE": "Blue"}
_CATEGORIES = [f"Default Category/{path}" for path in ("Furniture", "Furniture/Chairs", "Sale")]
_BAD_CELLS = [
    ("price", "-5"),
    ("price", "ask us"),
    ("name", "x" * 300),
    ("name", CLEAR),
    ("qty", "100000000"),
    ("weight", "-1"),
    ("product_type", "sofa"),
    ("product_type", "virtual"),
    ("product_type", "bundle"),
    ("special_price_from_date", "31/31/2026"),
    ("allow_backorders", "7"),
    ("inventory_source_items", "source_code=nowhere,quantity=1,status=1"),
]


class RandomFiles:
    """Products come in families, and name only their own: one file then holds many cases."""

    def __init__(self, seed, families, image_urls):
        self._random = random.Random(seed)
        self._families = families
        self._image_urls = image_urls
        self._named = set()

    def next_rows(self):
        products = [(family, role) for family in range(self._families) for role in TYPES]
        chosen = self._random.sample(products, len(products) * 4 // 5)
        return [row for family, role in chosen for row in self._rows(family, role)]

    def _rows(self, family, role):
        chance, sku = self._random, f"{role}-{family}"
        row = {"sku": sku}
        if chance.random() < (0.3 if sku in self._named else 0.95):
            row |= self._enough_to_create(family, role)
        self._named.add(sku)

        cells = self._common_cells(family) | self._cells_of_type(family, TYPES[role])
        row |= {column: chance.choice(cells[column]) for column in self._some(cells, 5)}
        if chance.random() < 0.08:
            row.update([chance.choice(_BAD_CELLS)])
        if row.get("product_type") == "bundle" and TYPES[role] == "simple":
            # The hub does not judge an unchanged list again whose child has become a parent.
            row["product_type"] = "virtual"
        yield row

        for store in self._some(["fr", "de"], 1):
            cells = self._store_cells()
            chosen = {column: chance.choice(cells[column]) for column in self._some(cells, 2)}
            yield {"sku": sku, "store_view_code": store, **chosen}

    def _enough_to_create(self, family, role):
        cells = self._cells_of_type(family, TYPES[role])
        needed = ("price", "configurable_variations", "associated_skus", "bundle_values")
        return {
            "product_type": TYPES[role],
            "attribute_set_code": "Furniture",
            "product_websites": "base",
            "name": f"{role.title()} {family}",
            "color": _COLOURS.get(role, ""),
            **{column: cells[column][0] for column in needed if column in cells},
        }

    def _common_cells(self, family):
        others = [f"{role}-{family}" for role in (*TYPES, "ABSENT")]
        return {
            "name": [f"Name {self._random.getrandbits(32)}"],
            "description": ["<p>Soft, “deep” &amp; wide</p>", "Two\nlines", CLEAR],
            "product_online": ["1", "1", "2"],
            "visibility": ["Catalog", "Catalog, Search", "Not Visible Individually"],
            "tax_class_name": ["Taxable Goods", "None"],
            "url_key": [f"key-{family}-{number}" for number in range(6)],
            "material": ["Oak", "Steel|Leather", CLEAR],
            "designer": ["Aalto", "Wegner", CLEAR],
            "release_date": ["2026-03-15", "2027-01-31", CLEAR],
            "product_websites": ["germany", "base,germany"],
            "categories": [",".join(self._some(_CATEGORIES, 2)), CLEAR],
            "related_skus": [",".join(self._some(others, 3)), CLEAR],
            "upsell_skus": [",".join(self._some(others, 2))],
            "base_image": self._image_urls,
            "additional_images": [",".join(self._some(self._image_urls, 2)), CLEAR],
            "is_in_stock": ["1", "1", "0"],
        }

    def _cells_of_type(self, family, type_id):
        red, blue, plain = (f"{role}-{family}" for role in ("RED", "BLUE", "PLAIN"))
        if type_id == "configurable":
            variants = [f"sku={red},color=Red", f"sku={blue},color=Blue"]
            unlinked = f"{variants[0]},display=0"
            return {"configurable_variations": ["|".join(variants), *variants, unlinked]}
        if type_id == "grouped":
            return {"associated_skus": [f"{red}=2,{plain}=1", f"{blue}=1", f"{red}=3", CLEAR]}
        if type_id == "bundle":
            choice = "name={},type=select,required=1,sku={},price=0,default_qty={},price_type=fixed"
            choices = [("Top", red, 1), ("Top", blue, 1), ("Leg", plain, 4), ("Top", red, 2)]
            return {"bundle_values": [choice.format(*one) for one in choices]}

        option = "name=Wrap,type=drop_down,required=0,price={},price_type=fixed,option_title={}"
        tier = "qty={},price={},value_type=fixed,website=All Websites,customer_group=ALL GROUPS"
        cells = {
            "price": [self._price()],
            "special_price": ["49.90", "45", CLEAR],
            "weight": ["12.5", "30", CLEAR],
            "qty": ["0", "3", "8", "99999999"],
            "allow_backorders": ["0", "1"],
            "min_cart_qty": ["2"],
            "inventory_source_items": ["source_code=default,quantity=4,status=1"],
            "tier_prices": [tier.format(5, 40), tier.format(5, 35), tier.format(9, 30), CLEAR],
            "custom_options": [
                option.format(2, "Gold"),
                option.format(3, "Silver"),
                "name=Note,type=field,required=1,price=1,price_type=fixed",
                CLEAR,
            ],
        }
        if type_id == "downloadable":
            link = "group_title=Files,title={},url=https://files.example/{},price={},downloads=3"
            cells["downloadable_links"] = [
                link.format(title, title, price) for title in ("PDF", "EPUB") for price in (1, 2)
            ]
            cells["downloadable_samples"] = ["group_title=S,title=Page,url=https://files.example/1"]
        return cells

    def _store_cells(self):
        return {
            "name": [f"Nom {self._random.getrandbits(32)}", CLEAR],
            "tagline": ["Très doux", CLEAR],
            "price": [self._price(), CLEAR],
            "product_online": ["1", "2", CLEAR],
            "designer": ["Jacobsen", CLEAR],
        }

    def _price(self):
        """No two are so far apart that a guard would hold the change."""
        return str(self._random.randint(5000, 15000) / 100)

    def _some(self, choices, most):
        return self._random.sample(list(choices), self._random.randint(0, most))


def as_csv(rows):
    first = ["sku", "store_view_code", "product_type", "attribute_set_code"]
    columns = dict.fromkeys([*first, *(column for row in rows for column in row)])
    writer = csv.DictWriter(text := io.StringIO(), list(columns))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
