"""The features of the app: every package beside this module.

A feature may hold any of these:

    api.py      `router`: its JSON routes, under /api
    pages.py    `router`: its pages, left out of OpenAPI
    routes.py   `router`: routes that keep another product's paths
    templates/  named "<feature>/<file>"
    static/     served at /static/<feature>/
    fr.po       its French

A router is served once `routers.py` lists it.
"""

import pkgutil
from pathlib import Path

WEB = Path(__file__).parent

FEATURES = [module.name for module in pkgutil.iter_modules([str(WEB)]) if module.ispkg]


def parts_named(name: str) -> dict[str, Path]:
    """The file or folder of this name, by each feature that has one."""
    paths = {feature: WEB / feature / name for feature in FEATURES}
    return {feature: path for feature, path in paths.items() if path.exists()}
