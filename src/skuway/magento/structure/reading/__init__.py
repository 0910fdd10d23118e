"""Reading what a shop is made of."""

from skuway.magento.database.connection import Connection
from skuway.magento.database.shop import Shop
from skuway.magento.structure.reading.attributes import read_attribute_sets, read_attributes
from skuway.magento.structure.reading.config import ShopConfig, read_config
from skuway.product.shop_config import DEFAULTS, PRODUCT_URL_SUFFIX, TIMEZONE
from skuway.product.structure import CategoryNode, Store, Structure, Website
from skuway.product.structure_change import PRODUCT

_TEXT_TABLES = (
    "catalog_product_bundle_option_value",
    "catalog_product_entity",
    "catalog_product_entity_media_gallery_value",
    "catalog_product_entity_text",
    "catalog_product_entity_varchar",
    "catalog_product_option",
    "catalog_product_option_title",
    "catalog_product_option_type_title",
    "catalog_product_super_attribute_label",
    "downloadable_link",
    "downloadable_link_title",
    "downloadable_sample",
    "downloadable_sample_title",
    "tax_class",
)


def read_structure(shop: Shop, config: ShopConfig | None = None) -> Structure:
    config = config or read_config(shop)
    has_sources = "inventory_source" in shop.tables

    def read(connection: Connection) -> Structure:
        groups = connection.rows(
            "SELECT customer_group_id, customer_group_code FROM {customer_group} ORDER BY 1"
        )
        return Structure(
            attributes=read_attributes(connection, PRODUCT, config),
            attribute_sets=read_attribute_sets(connection, PRODUCT),
            websites=_websites(connection),
            stores=read_stores(connection, config),
            categories=read_categories(connection),
            customer_groups=dict(groups),
            sources=_sources(connection) if has_sources else [],
            default_attribute_set_id=connection.value(
                "SELECT default_attribute_set_id FROM {eav_entity_type} WHERE entity_type_code = ?",
                PRODUCT,
            ),
            timezone=config.get(TIMEZONE, DEFAULTS[TIMEZONE]),
            is_timezone_guessed=config.is_guess(TIMEZONE),
            is_sandbox=shop.is_sandbox,
            # The sandbox imitates Magento 2.4.7, whose columns are utf8mb3.
            utf8mb4_tables=[] if shop.is_sandbox else _utf8mb4_tables(connection),
        )

    return shop.transact(read, read_only=True)


def read_stores(connection: Connection, config: ShopConfig) -> list[Store]:
    def store(id_: int, code: str, name: str, website_id: int, root: int, default: int) -> Store:
        def setting(path: str, default: str) -> str:
            return config.get(path, default, id_, website_id)

        scheme = "secure" if setting("web/secure/use_in_frontend", "0") == "1" else "unsecure"
        plain_url = setting("web/unsecure/base_url", "")
        base_url = setting(f"web/{scheme}/base_url", "").replace("{{unsecure_base_url}}", plain_url)
        base_url = base_url or plain_url

        def url(kind: str, folder: str) -> str:
            text = setting(f"web/{scheme}/base_{kind}_url", "") or base_url + folder
            text = text.replace("{{unsecure_base_url}}", plain_url)
            return text.replace("{{secure_base_url}}", base_url)

        shows_code = id_ != 0 and setting("web/url/use_store", "0") == "1"
        return Store(
            id=id_,
            code=code,
            name=name,
            website_id=website_id,
            root_category_id=root,
            is_default=bool(default),
            locale=setting("general/locale/code", "en_US"),
            currency=setting("currency/options/base", "USD"),
            base_url=url("link", "") + (f"{code}/" if shows_code else ""),
            media_url=url("media", "media/"),
            product_url_suffix=setting(PRODUCT_URL_SUFFIX, DEFAULTS[PRODUCT_URL_SUFFIX]),
        )

    rows = connection.rows(
        "SELECT s.store_id, s.code, s.name, s.website_id, g.root_category_id,"
        " w.is_default = 1 AND w.default_group_id = g.group_id AND g.default_store_id = s.store_id"
        " FROM {store} s JOIN {store_group} g ON g.group_id = s.group_id"
        " JOIN {store_website} w ON w.website_id = s.website_id ORDER BY 1"
    )
    return [store(*row) for row in rows]


def read_categories(connection: Connection) -> list[CategoryNode]:
    """Return the root categories and all below them, the oldest first."""
    rows = connection.rows(
        "SELECT c.entity_id, c.parent_id, c.path, v.store_id, v.value"
        " FROM {catalog_category_entity} c"
        " LEFT JOIN {catalog_category_entity_varchar} v ON v.entity_id = c.entity_id"
        " AND v.attribute_id = (SELECT attribute_id FROM {eav_attribute}"
        "  JOIN {eav_entity_type} USING (entity_type_id)"
        "  WHERE entity_type_code = 'catalog_category' AND attribute_code = 'name')"
        " WHERE c.parent_id <> 0 ORDER BY 1, 4"
    )
    names = {str(id_): name or "" for id_, _, _, store_id, name in rows if not store_id}
    store_names: dict[int, tuple[str, ...]] = {}
    for id_, _, _, store_id, name in rows:
        if store_id and name:
            store_names[id_] = (*store_names.get(id_, ()), name)

    return [
        CategoryNode(
            id_,
            parent_id,
            tuple(names.get(step, "") for step in path.split("/")[1:]),
            store_names.get(id_, ()),
        )
        for id_, parent_id, path in dict.fromkeys(tuple(row[:3]) for row in rows)
    ]


def _utf8mb4_tables(connection: Connection) -> list[str]:
    prefix = connection.table_prefix
    rows = connection.rows(
        "SELECT table_name FROM information_schema.columns WHERE table_schema = DATABASE()"
        " AND table_name IN ? AND character_set_name = 'utf8mb4'"
        " AND column_name IN ('value', 'sku', 'title', 'label')",
        [prefix + name for name in _TEXT_TABLES],
    )
    return sorted({name.removeprefix(prefix) for (name,) in rows})


def _websites(connection: Connection) -> list[Website]:
    rows = connection.rows(
        "SELECT website_id, code, name, is_default FROM {store_website} ORDER BY 1"
    )
    return [Website(id_, code, name or code, bool(default)) for id_, code, name, default in rows]


def _sources(connection: Connection) -> list[str]:
    rows = connection.rows("SELECT source_code FROM {inventory_source} ORDER BY 1")
    return [code for (code,) in rows]
