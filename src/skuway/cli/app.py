"""The `skuway` command. A subcommand's module is imported only when it runs, not for `--help`.

Start-up time counts in every `skuway import`, which needs neither the web nor the job
libraries.
"""

import gc
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

COMMANDS = {
    "demo": ("demo", "Send a sample catalog into a sandbox shop, then open the web app."),
    "init": ("init", "Write a settings file in which every key is explained."),
    "doctor": ("doctor", "Check each connection and right, and say how to fix it."),
    "serve": ("serve", "Run the web app and both APIs, with a worker, until stopped."),
    "worker": ("worker", "Run jobs and scans until stopped, without the web app."),
    "heartbeat": ("heartbeat", "Do all due work, and what follows from it, until none is left."),
    "import": ("import_files", "Load files into a shop."),
    "trace": ("trace", "Show where a SKU is, and each step that took it there."),
    "pull": ("pull", "Read the shop's structure and products into the hub."),
    "drift": ("drift", "List what others have changed in the shop, or settle it."),
    "export": ("export", "Write products as Magento CSV, XLSX or JSONL."),
    "mapping": ("mapping", "Map suppliers' ids and names to the shop's."),
    "supplier": ("supplier", "Map a supplier's own columns, and fetch or upload their files."),
    "held": ("held", "Decide on the prices that a guard holds."),
    "suggestion": ("suggestion", "Decide on sources' values for edited fields."),
    "job": ("job", "List, inspect and steer jobs."),
    "undo": ("undo", "Take back a file, grid save, bulk action, import or bulk request."),
    "cache": ("cache", "List the caches of Magento that someone must clean."),
    "pipeline": ("pipeline", "List, start and control import pipelines."),
    "token": ("token", "Create, list and revoke API tokens."),
    "user": ("user", "Manage who may sign in."),
    "notify": ("notify", "Test webhooks and e-mail."),
    "backup": ("backup", "Save Skuway's own database, with every tenant and stored file."),
    "restore": ("restore", "Fill Skuway's own database from a backup."),
    "move-database": ("move_database", "Copy the installation from SQLite to PostgreSQL."),
}
"""Each command's module in this package, whose `app` is its Typer, and its line in `--help`."""


class LazyGroup(TyperGroup):
    _is_listing = False

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self._is_listing = True
        super().format_help(ctx, formatter)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module, summary = COMMANDS[cmd_name]
        if self._is_listing:
            return TyperCommand(cmd_name, help=summary)
        command = typer.main.get_command(import_module(f"skuway.cli.{module}").app)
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
