"""`skuway token`: credentials for programs."""

from dataclasses import asdict
from typing import Annotated

import typer

from skuway.cli.opening import open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table
from skuway.runtime.access import tokens
from skuway.runtime.access.rights import DEFAULT_SCOPES, Scope
from skuway.runtime.settings.root import DEFAULT_TENANT

app = typer.Typer(
    help="Create, list and revoke API tokens.", no_args_is_help=True, add_completion=False
)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="History shows the token's changes under this name.")],
    scopes: Annotated[
        list[Scope] | None,
        typer.Option("--scope", help="Repeat for several. Without it: read, write and bulk."),
    ] = None,
    oauth: Annotated[bool, typer.Option("--oauth", help="Make OAuth 1.0a's four keys.")] = False,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Print a bearer token for both APIs. It is shown only this once."""
    with open_tenant(config, tenant_name) as tenant:
        if oauth:
            secrets = asdict(tokens.create_oauth_keys(tenant, name, scopes or DEFAULT_SCOPES))
        else:
            secrets = {"token": tokens.create_token(tenant, name, scopes or DEFAULT_SCOPES)}

    if as_json:
        print_json(secrets)
    elif oauth:
        typer.echo("\n".join(f"{key}={secret}" for key, secret in secrets.items()))
    else:
        typer.echo(secrets["token"])


@app.command("list")
def list_all(
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """List the tokens, without their secrets."""
    with open_tenant(config, tenant_name) as tenant:
        found = tokens.list_tokens(tenant)

    if as_json:
        print_json(found)
        return

    rows = [
        (
            token.id,
            token.name,
            "oauth" if token.is_oauth else "bearer",
            " ".join(token.scopes),
            token.used_at and f"{token.used_at:%Y-%m-%d}",
            "revoked" if token.revoked_at else "in force",
        )
        for token in found
    ]
    print_table(["Id", "Name", "Kind", "Scopes", "Last used", "State"], rows)


@app.command()
def revoke(
    token: Annotated[str, typer.Argument(help="Its name or, where two share one, its id.")],
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
) -> None:
    """Revoke a token, with immediate effect."""
    with open_tenant(config, tenant_name) as tenant:
        in_force = [each for each in tokens.list_tokens(tenant) if not each.revoked_at]
        matches = [each for each in in_force if token in (each.name, str(each.id))]
        if not matches:
            fail(f"No token in force has the name or id {token}. See `skuway token list`.", 1)
        if len(matches) > 1:
            ids = ", ".join(str(each.id) for each in matches)
            fail(f"Several tokens answer to {token}. Give one of their ids: {ids}.", 1)

        tokens.revoke_token(tenant, matches[0].id)
    typer.echo(f"Revoked {matches[0].name}.")
