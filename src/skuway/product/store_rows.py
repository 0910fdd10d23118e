"""A store view's row must not act on all views."""

from skuway.product.change import Action
from skuway.product.message import Message
from skuway.product.problem import Problem


def only_a_store_view(action: Action) -> Problem:
    """Refuse to delete or replace something that the input names only for a store view."""
    if action is Action.DELETE:
        cause = Message(
            "This is given only for a store view, and deleting would remove it from all of them."
        )
        remedy = Message(
            "Name no store view. To remove a view's own values, clear them in add-update mode."
        )
    else:
        cause = Message(
            "This is given only for a store view, and replacing would clear its default values."
        )
        remedy = Message("Give its default values too, or use add-update mode.")
    return Problem("only_a_store_view", cause, remedy, "store_view_code")
