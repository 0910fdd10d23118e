"""Every route of the app, for the tests that walk them all."""

import re
from typing import NamedTuple

from fastapi.routing import iter_route_contexts


class Route(NamedTuple):
    method: str
    path: str
    dependencies: frozenset

    def __str__(self):
        return f"{self.method} {self.path}"

    def url(self, value_of=lambda name: "1"):
        return re.sub(r"\{(\w+)\}", lambda match: str(value_of(match[1])), self.path)


def routes_of(app):
    """A folder of files counts as one route."""
    return [
        Route(method, route.path_format, frozenset(calls(getattr(route, "dependant", None))))
        for route in iter_route_contexts(app.routes)
        for method in sorted(route.methods or ["GET"])
        if method != "HEAD"
    ]


def calls(dependant):
    for dependency in dependant.dependencies if dependant else []:
        yield dependency.call
        yield from calls(dependency)
