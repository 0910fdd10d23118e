"""The web app: the pages, our JSON API under /api, and Magento's under /rest."""

from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

import skuway.job_modules  # noqa: F401
from skuway.runtime.storage.installation import Installation
from skuway.web import routers
from skuway.web.errors import Refusal, answer_errors
from skuway.web.features import WEB, parts_named
from skuway.web.gate import Gate
from skuway.web.headers import SecurityHeaders
from skuway.web.replies import record_schemas
from skuway.web.unknown_parameters import refuse_unknown_parameters

DESCRIPTION = """
Everything that the web app does is under `/api`. Magento's and Pacemaker's routes are under
`/rest`. Both take a bearer token from `skuway token create NAME`.
"""

REFUSALS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refusal, "description": "Refused"}}


class App(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        """Outermost, so that the reply to an unexpected error has the headers too."""
        return SecurityHeaders(super().build_middleware_stack())

    def openapi(self) -> dict[str, Any]:
        description = super().openapi()
        description["components"]["schemas"].update(record_schemas())
        return description


def create_app(installation: Installation) -> FastAPI:
    app = App(
        title="Skuway",
        version=version("skuway"),
        description=DESCRIPTION,
        # FastAPI's own pages load from a CDN.
        docs_url=None,
        redoc_url=None,
    )
    app.state.installation = installation

    for router in routers.API:
        app.include_router(
            router,
            prefix="/api",
            responses=REFUSALS,
            dependencies=[Depends(refuse_unknown_parameters)],
        )
    for router in routers.OTHER_PATHS:
        app.include_router(router)
    for router in routers.PAGES:
        app.include_router(router, include_in_schema=False)

    for feature, folder in parts_named("static").items():
        app.mount(f"/static/{feature}", StaticFiles(directory=folder))
    app.mount("/static", StaticFiles(directory=WEB / "static"))

    answer_errors(app)
    app.add_middleware(Gate, installation=installation)
    return app
