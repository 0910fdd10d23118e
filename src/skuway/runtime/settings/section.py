"""The base of every section of the settings, and the types that sections share."""

from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from skuway.product.secrets import is_mistyped_url

SQLITE = "sqlite:///"

base_folder: ContextVar[Path] = ContextVar("base_folder")
"""The folder of the settings file that is being read."""


def _absolute_path(path: Path) -> Path:
    return base_folder.get(Path.cwd()) / path.expanduser()


def _absolute_location(location: str) -> str:
    if not location.strip():
        raise ValueError("it is empty")
    if location.startswith(SQLITE):
        return SQLITE + str(_absolute_path(Path(location.removeprefix(SQLITE))))
    if is_mistyped_url(location):
        raise ValueError(
            "it is neither a folder nor a URL; write a URL as in ftp://user:password@host/folder"
        )
    return location if "://" in location else str(_absolute_path(Path(location)))


LocalPath = Annotated[Path, AfterValidator(_absolute_path)]
"""A path on this machine. A relative one starts at the settings file."""

Location = Annotated[str, AfterValidator(_absolute_location)]
"""A URL or a path. A relative path, also in a SQLite URL, starts at the settings file."""


class Section(BaseModel):
    """A mistyped key is an error, never a silent default."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        validate_default=True,
        hide_input_in_errors=True,
        defer_build=True,
    )
