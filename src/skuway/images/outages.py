"""Which failed image downloads are temporary, and so worth retrying."""

from collections.abc import Iterable

from msgspec.structs import replace

from skuway.product.message import Message
from skuway.product.problem import Problem

UNAVAILABLE = "image_unavailable"
SEND_AGAIN_LATER = Message("Send the product again once its server is back.")
_TRIED_AGAIN = Message("Skuway tries again by itself.")


def is_outage(problem: Problem) -> bool:
    return problem.code == UNAVAILABLE and problem.remedy in (SEND_AGAIN_LATER, _TRIED_AGAIN)


def saying_it_is_retried(problems: Iterable[Problem]) -> list[Problem]:
    return [replace(one, remedy=_TRIED_AGAIN) if is_outage(one) else one for one in problems]
