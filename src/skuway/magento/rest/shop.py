"""An open API, and the structure that was last read through it."""

from skuway.magento.access import ApiAccess, ShopAccess
from skuway.magento.rest.api import Api
from skuway.magento.rest.fetching import Fetcher
from skuway.magento.rest.mirror import Mirror, Template
from skuway.magento.rest.structure_rows import StructureRows
from skuway.product.structure import Structure

_last_read: dict[str, Template] = {}
"""By shop. Reading the structure takes some twenty calls, and each job and scan opens the shop."""


class RestShop:
    def __init__(self, access: ShopAccess, api: ApiAccess) -> None:
        self.access = access
        self.api = Api(api)
        self.fetcher = Fetcher(self.api)
        self._url = api.url
        self._template: Template | None = None

    @property
    def template(self) -> Template:
        return self._template or self.read_structure()

    def read_structure(self) -> Template:
        self._template = _last_read[self._url] = self.read_template()
        return self._template

    def read_template(self, *, groups: bool = False, category_values: bool = False) -> Template:
        rows = StructureRows(self.api, groups=groups, category_values=category_values).read()
        return Template(rows, self.access.config)

    def go_by(self, structure: Structure | None) -> None:
        """Spare the calls if this is the structure that the process has last read."""
        last = _last_read.get(self._url)
        if last and last.structure == structure and last.config == self.access.config:
            self._template = last

    def mirror(self, template: Template | None = None) -> Mirror:
        return Mirror(template or self.template, self.fetcher)
