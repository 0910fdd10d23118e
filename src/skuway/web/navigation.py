"""The links in the rail."""

from dataclasses import dataclass

from skuway.runtime.access.rights import Scope
from skuway.web.translation import N_


@dataclass(frozen=True)
class Link:
    label: str
    path: str
    icon: str
    needs: Scope = Scope.READ

    def covers(self, path: str) -> bool:
        return path == self.path or (self.path != "/" and path.startswith(f"{self.path}/"))


@dataclass(frozen=True)
class Section:
    heading: str | None
    links: list[Link]


SECTIONS = [
    Section(
        None,
        [
            Link(N_("Overview"), "/", "activity"),
            Link(N_("Products"), "/products", "grid-3x3"),
            Link(N_("Categories"), "/categories", "diagram-3"),
            Link(N_("Attributes"), "/attributes", "palette"),
            Link(N_("Jobs"), "/jobs", "list-check"),
        ],
    ),
    Section(
        N_("Coming in"),
        [
            Link(N_("Upload"), "/upload", "upload", Scope.WRITE),
            Link(N_("Held values"), "/held-values", "shield-exclamation"),
            Link(N_("Mappings"), "/mappings", "shuffle"),
            Link(N_("Suppliers"), "/suppliers", "truck"),
        ],
    ),
    Section(
        N_("Shop"),
        [
            Link(N_("Drift"), "/drift", "plus-slash-minus"),
            Link(N_("Export"), "/export", "download"),
            Link(N_("Bulk requests"), "/bulk-requests", "stack"),
            Link(N_("Pipelines"), "/pipelines", "diagram-2"),
        ],
    ),
    Section(
        N_("Settings"),
        [
            Link(N_("Users and tokens"), "/access", "key", Scope.ADMIN),
            Link(N_("Notifications"), "/notifications", "bell", Scope.ADMIN),
            Link(N_("API reference"), "/docs", "braces"),
        ],
    ),
]


def navigation_for(scopes: frozenset[Scope]) -> list[Section]:
    return [
        Section(section.heading, [link for link in section.links if link.needs in scopes])
        for section in SECTIONS
    ]
