"""Every feature's routers."""

from skuway.web.access import api as access_api
from skuway.web.access import pages as access_pages
from skuway.web.bulk import api as bulk_api
from skuway.web.bulk import pages as bulk_pages
from skuway.web.caches import api as caches_api
from skuway.web.caches import pages as caches_pages
from skuway.web.drift import api as drift_api
from skuway.web.drift import pages as drift_pages
from skuway.web.export import api as export_api
from skuway.web.export import pages as export_pages
from skuway.web.frame import pages as frame_pages
from skuway.web.frame import routes as frame_routes
from skuway.web.guards import api as guards_api
from skuway.web.guards import pages as guards_pages
from skuway.web.jobs import api as jobs_api
from skuway.web.jobs import pages as jobs_pages
from skuway.web.mappings import api as mappings_api
from skuway.web.mappings import pages as mappings_pages
from skuway.web.monitoring import routes as monitoring_routes
from skuway.web.notifications import api as notifications_api
from skuway.web.notifications import pages as notifications_pages
from skuway.web.overview import api as overview_api
from skuway.web.overview import pages as overview_pages
from skuway.web.products import api as products_api
from skuway.web.products import pages as products_pages
from skuway.web.receipts import api as receipts_api
from skuway.web.receipts import pages as receipts_pages
from skuway.web.rest import routes as rest_routes
from skuway.web.structure import api as structure_api
from skuway.web.structure import pages as structure_pages
from skuway.web.suppliers import api as suppliers_api
from skuway.web.suppliers import pages as suppliers_pages
from skuway.web.undo import api as undo_api
from skuway.web.undo import pages as undo_pages
from skuway.web.upload import api as upload_api
from skuway.web.upload import pages as upload_pages

API = [
    access_api.router,
    bulk_api.router,
    caches_api.router,
    drift_api.router,
    export_api.router,
    guards_api.router,
    jobs_api.router,
    mappings_api.router,
    notifications_api.router,
    overview_api.router,
    products_api.router,
    receipts_api.router,
    structure_api.router,
    suppliers_api.router,
    undo_api.router,
    upload_api.router,
]
"""JSON routes, under /api."""

OTHER_PATHS = [
    frame_routes.router,
    monitoring_routes.router,
    rest_routes.router,
]
"""Routes that keep another product's paths."""

PAGES = [
    access_pages.router,
    bulk_pages.router,
    caches_pages.router,
    drift_pages.router,
    export_pages.router,
    frame_pages.router,
    guards_pages.router,
    jobs_pages.router,
    mappings_pages.router,
    notifications_pages.router,
    overview_pages.router,
    products_pages.router,
    receipts_pages.router,
    structure_pages.router,
    suppliers_pages.router,
    undo_pages.router,
    upload_pages.router,
]
"""Left out of OpenAPI."""
