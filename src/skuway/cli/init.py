"""`skuway init`."""

import typer

from skuway.cli.options import ConfigOption
from skuway.cli.output import fail
from skuway.runtime.settings.catalogue import commented_file
from skuway.runtime.settings.loading import DEFAULT_FILE

app = typer.Typer(add_completion=False)


@app.command()
def init(config: ConfigOption = None) -> None:
    """Write a settings file in which every key is explained."""
    file = config or DEFAULT_FILE
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        # It will hold passwords.
        file.touch(mode=0o600, exist_ok=False)
        file.write_text(commented_file(), encoding="utf-8")
    except FileExistsError:
        fail(f"{file} exists, and was left as it is.", 1)
    except OSError as error:
        fail(f"Cannot write {file}: {error.strerror}.")

    typer.echo(f"Wrote {file}. As it stands, products go to a sandbox shop.")
    typer.echo("Set `exchange` and [shop] in it, then run `skuway doctor`.")
