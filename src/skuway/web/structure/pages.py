"""The category tree, the list of attributes, and an attribute's options."""

from collections import defaultdict
from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from skuway.hub.catalog.structure import freshest_structure
from skuway.hub.editing import categories, options
from skuway.product.change import ADMIN
from skuway.product.problem import Refused
from skuway.product.structure import Store, name_key
from skuway.product.structure_details import NO_SHOP, TreeCategory
from skuway.runtime.storage.stale_caches import find_stale
from skuway.web.caller import Caller, Viewer
from skuway.web.parameters import PageNumber, SearchText
from skuway.web.rendering import render
from skuway.web.structure.api import Id
from skuway.web.translation import N_

router = APIRouter()

OPTIONS_PER_PAGE = 100


class Tree:
    def __init__(self, categories: list[TreeCategory]) -> None:
        self.categories = categories
        self.children: dict[int | None, list[TreeCategory]] = defaultdict(list)
        self.paths: dict[int | None, list[TreeCategory]] = {None: []}
        """By a category's id, those from its root down to itself."""
        for one in categories:
            self.children[one.parent_id].append(one)
            self.paths[one.id] = [*self.paths[one.parent_id], one]

    def outside(self, category_id: int) -> list[TreeCategory]:
        """The categories under which this one can be moved."""
        return [
            one
            for one in self.categories
            if all(step.id != category_id for step in self.paths[one.id])
        ]


@router.get("/categories")
def categories_page(request: Request, caller: Viewer) -> Response:
    def page() -> Response:
        tree = Tree(categories.category_tree(caller.tenant))
        stale = find_stale(caller.tenant)
        return render(request, "structure/categories.html", tree=tree, category=None, stale=stale)

    return _or_why_not(request, N_("Categories"), page)


@router.get("/categories/{category_id}")
def category_page(
    request: Request, caller: Viewer, category_id: Id, store: SearchText = ADMIN
) -> Response:
    def page() -> Response:
        category = categories.get_category(caller.tenant, category_id)
        tree = Tree(categories.category_tree(caller.tenant))
        root = tree.paths[category_id][0]
        views = [
            one
            for one in _store_views(caller)
            if one.root_category_id == root.id or one.code in category.values
        ]
        return render(
            request,
            "structure/categories.html",
            tree=tree,
            category=category,
            views=views,
            view=next((one for one in views if one.code == store), None),
            stale=find_stale(caller.tenant),
        )

    return _or_why_not(request, N_("Categories"), page)


@router.get("/attributes")
def attributes_page(request: Request, caller: Viewer) -> Response:
    def page() -> Response:
        attributes = options.attributes_with_options(caller.tenant)
        return render(request, "structure/attributes.html", attributes=attributes)

    return _or_why_not(request, N_("Attributes"), page)


@router.get("/attributes/{code}")
def options_page(
    request: Request, caller: Viewer, code: str, search: SearchText = "", page: PageNumber = 1
) -> Response:
    def options_of_page() -> Response:
        attribute = options.get_options(caller.tenant, code)
        found = [
            (position, option)
            for position, option in enumerate(attribute.options, 1)
            if any(name_key(search) in name_key(label) for label in option.labels.values())
        ]
        shown_page = min(page, max(1, -(-len(found) // OPTIONS_PER_PAGE)))
        return render(
            request,
            "structure/options.html",
            attribute=attribute,
            rows=found[(shown_page - 1) * OPTIONS_PER_PAGE : shown_page * OPTIONS_PER_PAGE],
            total=len(found),
            page=shown_page,
            page_size=OPTIONS_PER_PAGE,
            search=search,
            views=_store_views(caller),
            stale=find_stale(caller.tenant),
        )

    return _or_why_not(request, N_("Attributes"), options_of_page)


def _store_views(caller: Caller) -> list[Store]:
    return [one for one in freshest_structure(caller.tenant).stores if one.code != ADMIN]


def _or_why_not(request: Request, title: str, page: Callable[[], Response]) -> Response:
    try:
        return page()
    except Refused as refused:
        if refused.problem.code != NO_SHOP:
            raise
        return render(request, "structure/no_shop.html", title=title, problem=refused.problem)
