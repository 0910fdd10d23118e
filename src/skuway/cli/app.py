"""The `skuway` command. A subcommand's module is imported only when it runs.

Start-up time counts in every `skuway import`, which needs neither the web nor the job
libraries.
"""

import gc
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

COMMANDS = {
    "demo": "demo",
    "init": "init",
    "doctor": "doctor",
    "serve": "serve",
    "worker": "worker",
    "heartbeat": "heartbeat",
    "import": "import_files",
    "trace": "trace",
    "pull": "pull",
    "drift": "drift",
    "export": "export",
    "mapping": "mapping",
    "supplier": "supplier",
    "held": "held",
    "suggestion": "suggestion",
    "job": "job",
    "undo": "undo",
    "cache": "cache",
    "pipeline": "pipeline",
    "token": "token",
    "user": "user",
    "notify": "notify",
    "backup": "backup",
    "restore": "restore",
    "move-database": "move_database",
}
"""Each command's module in this package. A module's `app` is its Typer."""


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"skuway.cli.{COMMANDS[cmd_name]}")
        command = typer.main.get_command(module.app)
        command.name = cmd_name
        return command


app = typer.Typer(
    cls=LazyGroup, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)


@app.callback()
def skuway() -> None:
    """Supplier files in, live Magento 2 products out, and a true receipt for every SKU."""


def main() -> None:
    # A batch holds many small objects and no cycles, so frequent collections only cost time.
    gc.set_threshold(50_000)
    try:
        app(prog_name="skuway")
    finally:
        # Nor need the interpreter search them all for cycles as it exits.
        gc.freeze()
