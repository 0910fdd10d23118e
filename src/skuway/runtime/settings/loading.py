"""Reading `skuway.toml`, with errors that name the key and the cause."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import SettingsError

from skuway.product.problem import Origin, Problem, Unreadable
from skuway.runtime.settings.root import Settings
from skuway.runtime.settings.section import base_folder

DEFAULT_FILE = Path("skuway.toml")


def load_settings(file: Path | None) -> Settings:
    """Read the named file, or `skuway.toml` if the working directory has one."""
    if file is None and not DEFAULT_FILE.exists():
        return settings_from({}, DEFAULT_FILE)

    file = file or DEFAULT_FILE
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise _bad(file, f"{error.strerror}.", "`skuway init` writes a settings file.") from None
    except ValueError as error:
        raise _bad(file, f"This is not TOML in UTF-8: {error}.") from None
    return settings_from(values, file)


def settings_from(values: dict[str, Any], file: Path) -> Settings:
    """Check the values of a settings file, after the environment has overridden them."""
    # BaseSettings takes arguments such as _env_file as instructions.
    if hidden := [key for key in values if key.startswith("_")]:
        raise _bad(file, f"{hidden[0]} is not a setting.")

    token = base_folder.set(file.absolute().parent)
    try:
        return Settings(**values)
    except ValidationError as error:
        causes = " ".join(_describe(detail) for detail in error.errors())
        raise _bad(file, causes, "Correct it there or in its SKUWAY_ variable.") from None
    except SettingsError as error:
        raise _bad(file, f"{error}.", "Write lists and tables in variables as JSON.") from None
    finally:
        base_folder.reset(token)


def _describe(detail: ErrorDetails) -> str:
    key = ".".join(str(part) for part in detail["loc"])
    if detail["type"] == "extra_forbidden":
        return f"{key} is not a setting."
    cause = detail["msg"].removeprefix("Value error, ")
    return f"{key}: {cause}." if key else f"{cause}."


def _bad(file: Path, cause: str, remedy: str = "") -> Unreadable:
    return Unreadable(Problem("bad_settings", cause, remedy, origin=Origin(str(file))))
