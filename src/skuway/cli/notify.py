"""`skuway notify`."""

import typer

from skuway.cli.opening import open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table
from skuway.runtime.notify.messages import try_channels

app = typer.Typer(add_completion=False, no_args_is_help=True)


@app.callback()
def notify() -> None:
    """Webhooks and e-mail."""


@app.command("test")
def send_test(
    config: ConfigOption = None, tenant: TenantOption = "default", as_json: JsonOption = False
) -> None:
    """Send a test message on each channel. Exits with 1 if any is not delivered."""
    with open_tenant(config, tenant) as opened:
        results = try_channels(opened)

    if not results:
        fail("No channel is set. Give logidav_url, webhook_url or email_to under [notify].", 1)
    if as_json:
        print_json(results)
    else:
        rows = [(one.channel, one.destination, one.error or "delivered") for one in results]
        print_table(["Channel", "To", "Result"], rows)
    raise typer.Exit(1 if any(one.error for one in results) else 0)
