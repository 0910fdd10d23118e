"""A mistyped parameter is an error. Ignored, `?skus=A` would select the whole catalog."""

from collections.abc import Iterator

from fastapi import Request
from fastapi.dependencies.models import Dependant
from pydantic import BaseModel

from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.values import shown


async def refuse_unknown_parameters(request: Request) -> None:
    given = [name for name in request.query_params if not name.startswith("oauth_")]
    if not given:
        return

    known = sorted(set(_names(request.scope["route"].dependant)))
    for name in given:
        if name not in known:
            cause = Message("This route has no parameter %(name)s.", name=shown(name))
            remedy = (
                Message("It takes %(known)s.", known=", ".join(known))
                if known
                else Message("It takes none.")
            )
            raise Refused(Problem("unknown_parameter", cause, remedy, field=name))


def _names(dependant: Dependant) -> Iterator[str]:
    for parameter in dependant.query_params:
        kind = parameter.field_info.annotation
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from (field.alias or name for name, field in kind.model_fields.items())
        else:
            yield parameter.alias
    for inner in dependant.dependencies:
        yield from _names(inner)
