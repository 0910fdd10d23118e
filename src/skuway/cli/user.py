"""`skuway user`: who may sign in to the web app."""

import sys
from typing import Annotated

import typer

from skuway.cli.opening import open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import print_json, print_table
from skuway.runtime.access import users
from skuway.runtime.access.credentials import new_password
from skuway.runtime.access.rights import Role
from skuway.runtime.settings.root import DEFAULT_TENANT

app = typer.Typer(help="Manage who may sign in.", no_args_is_help=True, add_completion=False)

GenerateOption = Annotated[
    bool, typer.Option("--generate", help="Make a password and print it, in place of asking.")
]


@app.command()
def add(
    name: str,
    role: Annotated[Role, typer.Option(help="What the user may do.")] = Role.EDITOR,
    generate: GenerateOption = False,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    with open_tenant(config, tenant_name) as tenant:
        password = new_password() if generate else ask_password()
        user = users.add_user(tenant, name, password, role)
    typer.echo(password if generate else f"Added {user.name} as {role}.")


@app.command("list")
def list_all(
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """List the users."""
    with open_tenant(config, tenant_name) as tenant:
        found = users.list_users(tenant)

    if as_json:
        print_json(found)
        return

    rows = [
        (
            user.name,
            user.role,
            user.signed_in_at and f"{user.signed_in_at:%Y-%m-%d}",
            "locked" if user.is_locked else "open",
        )
        for user in found
    ]
    print_table(["Name", "Role", "Last sign-in", "State"], rows)


@app.command("password")
def set_password(
    name: str,
    generate: GenerateOption = False,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
) -> None:
    """Set a user's password, which unlocks them and ends their sessions."""
    with open_tenant(config, tenant_name) as tenant:
        user = users.find_user(tenant, name)
        password = new_password() if generate else ask_password()
        users.set_password(tenant, user, password)
    typer.echo(password if generate else f"Set the password of {user.name}.")


@app.command("role")
def set_role(
    name: str, role: Role, config: ConfigOption = None, tenant_name: TenantOption = DEFAULT_TENANT
) -> None:
    """Change what a user may do, at once."""
    with open_tenant(config, tenant_name) as tenant:
        users.set_role(tenant, users.find_user(tenant, name), role)
    typer.echo(f"{name} is now {role}.")


@app.command()
def unlock(
    name: str, config: ConfigOption = None, tenant_name: TenantOption = DEFAULT_TENANT
) -> None:
    """Let a user try again after too many wrong passwords."""
    with open_tenant(config, tenant_name) as tenant:
        users.unlock(tenant, users.find_user(tenant, name))
    typer.echo(f"Unlocked {name}.")


@app.command()
def remove(
    name: str, config: ConfigOption = None, tenant_name: TenantOption = DEFAULT_TENANT
) -> None:
    """Remove a user. Their past changes keep their name."""
    with open_tenant(config, tenant_name) as tenant:
        users.remove_user(tenant, users.find_user(tenant, name))
    typer.echo(f"Removed {name}.")


def ask_password() -> str:
    """Prompt or read standard input. An option would show in the shell's history and in `ps`."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")
