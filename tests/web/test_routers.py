import pytest

from skuway.web import routers
from skuway.web.features import parts_named


@pytest.mark.parametrize(
    ("module", "listed"),
    [("api", routers.API), ("pages", routers.PAGES), ("routes", routers.OTHER_PATHS)],
)
def test_every_features_router_is_served(module, listed):
    features = parts_named(f"{module}.py")

    assert [getattr(routers, f"{feature}_{module}").router for feature in features] == listed
