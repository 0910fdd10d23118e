"""A token has scopes, and a user has those of their role."""

from dataclasses import dataclass
from enum import StrEnum


class Scope(StrEnum):
    READ = "read"
    WRITE = "write"
    BULK = "bulk"
    """Magento's and Pacemaker's routes, under /rest."""
    ADMIN = "admin"


class Role(StrEnum):
    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"


ROLE_SCOPES = {
    Role.VIEWER: frozenset({Scope.READ}),
    Role.EDITOR: frozenset({Scope.READ, Scope.WRITE, Scope.BULK}),
    Role.ADMIN: frozenset(Scope),
}
DEFAULT_SCOPES = ROLE_SCOPES[Role.EDITOR]


@dataclass(frozen=True)
class Identity:
    """Whom a credential stands for: a user, who has a role, or a token."""

    tenant: str
    id: int
    name: str
    scopes: frozenset[Scope]
    role: Role | None = None
