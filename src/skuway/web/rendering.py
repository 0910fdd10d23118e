"""Pages from templates, in the reader's language.

Every template sees `request`, `language` and `me`, the caller, who is None before signing in.
`fields` puts the fields of the caller's shop, and their values, into words.
"""

from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from babel.dates import format_skeleton, format_timedelta
from babel.numbers import format_decimal
from babel.units import format_unit
from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    pass_context,
)
from jinja2.runtime import Context
from markupsafe import Markup

from skuway.runtime.jobs.records import JobRecord
from skuway.runtime.jobs.tables import State
from skuway.runtime.tables import now
from skuway.web.addresses import product_address
from skuway.web.catalogs import SHELL, translations
from skuway.web.features import WEB, parts_named
from skuway.web.field_names import FieldWords
from skuway.web.navigation import navigation_for
from skuway.web.translation import language_of, translate_sentence


class FeatureLoader(PrefixLoader):
    """Leaves the feature in a template's name, where `PrefixLoader` takes it off."""

    load = BaseLoader.load


def render(
    request: Request, template: str, /, status_code: int = 200, **context: Any
) -> HTMLResponse:
    caller = getattr(request.state, "caller", None)
    page = environment(language_of(request)).get_template(template)
    text = page.render(
        request=request,
        me=caller,
        fields=caller and FieldWords(caller.tenant, language_of(request)),
        page_feature=feature_of(template),
        navigation=navigation_for(caller.scopes) if caller else [],
        **context,
    )
    return HTMLResponse(text, status_code)


@cache
def environment(language: str) -> Environment:
    folders = parts_named("templates")
    features = FeatureLoader({name: FileSystemLoader(folder) for name, folder in folders.items()})
    jinja = Environment(
        loader=ChoiceLoader([FileSystemLoader(WEB / "templates"), features]),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    install_gettext(jinja, language)
    jinja.policies["ext.i18n.trimmed"] = True

    jinja.globals.update(language=language, product_address=product_address)
    jinja.tests["scheduled"] = is_scheduled
    jinja.filters.update(
        number=partial(format_decimal, locale=language),
        moment=moment,
        day=partial(format_skeleton, "MMMd", locale=language),
        size=partial(file_size, language=language),
        duration=partial(format_timedelta, format="short", threshold=2, locale=language),
        translated=partial(translate_sentence, language=language),
    )
    return jinja


def install_gettext(jinja: Environment, language: str) -> None:
    """A template's texts are looked for first in the catalog of its own feature."""

    @pass_context
    def gettext(context: Context, text: str) -> str:
        return translations(language, feature_of(context.name)).gettext(text)

    @pass_context
    def ngettext(context: Context, singular: str, plural: str, count: int) -> str:
        return translations(language, feature_of(context.name)).ngettext(singular, plural, count)

    jinja.install_gettext_callables(gettext, ngettext, newstyle=True)  # type: ignore[attr-defined]


def feature_of(template: str | None) -> str:
    feature, slash, _ = (template or "").partition("/")
    return feature if slash else SHELL


def is_scheduled(job: object) -> bool:
    """Tell whether it is a job that waits for the time that someone set."""
    if not isinstance(job, JobRecord) or job.scheduled_for is None:
        return False
    return job.state is State.QUEUED and not job.is_stopping and job.scheduled_for > now()


def moment(when: datetime | None) -> Markup:
    """The shell's script writes it again in the browser's time zone."""
    if when is None:
        return Markup("—")
    utc = when.astimezone(UTC)
    return Markup('<time datetime="{}">{:%Y-%m-%d %H:%M} UTC</time>').format(utc.isoformat(), utc)


def file_size(size: int, language: str) -> str:
    amount, unit = (size / 1e6, "megabyte") if size >= 1e6 else (max(size / 1e3, 0.1), "kilobyte")
    return format_unit(amount, f"digital-{unit}", "short", "#,##0.#", language)
