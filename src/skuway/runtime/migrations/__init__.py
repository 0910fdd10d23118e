"""One Alembic chain. A revision's id is the name of its file, so the last file is the head."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from skuway.product.problem import Problem, Unreadable

FOLDER = Path(__file__).parent


def is_current(connection: Connection) -> bool:
    """Tell without loading Alembic, which would slow every command."""
    if not inspect(connection).has_table("alembic_version"):
        return False

    revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    revisions = sorted(file.stem for file in FOLDER.glob("versions/[0-9]*.py"))
    if revision and revision not in revisions:
        raise Unreadable(
            Problem(
                "newer_database",
                f"A newer Skuway has migrated this database, to {revision}.",
                "Upgrade Skuway on this machine.",
            )
        )
    return revision == revisions[-1]


def upgrade(connection: Connection) -> None:
    """Run the missing revisions in the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
