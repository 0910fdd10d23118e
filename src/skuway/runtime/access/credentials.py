"""Making, checking and hashing names, secrets and passwords."""

import hashlib
import re
import secrets
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused

_NAME = re.compile(r"\w[\w .@+-]{0,63}")

# OWASP's parameters for argon2id.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def is_name(name: str) -> bool:
    # Python takes no combining mark for a letter, though Hindi and Thai spell with them.
    letters = "".join("a" if unicodedata.category(one)[0] == "M" else one for one in name[:100])
    return bool(_NAME.fullmatch(letters))


def login_name(name: str) -> str:
    """Return the one form of a user's name, however it was typed."""
    lowered = unicodedata.normalize("NFC", name.strip()).lower()
    # The lower case of the Turkish İ is an i with a second dot.
    return unicodedata.normalize("NFC", lowered.replace("i\u0307", "i"))


def checked_name(name: str) -> str:
    if not is_name(name.strip()):
        cause = Message("A name has 1 to 64 letters, digits, spaces or the signs . @ + - _.")
        raise Refused(
            Problem("invalid_name", cause, Message("Start it with a letter."), field="name")
        )
    return name.strip()


def new_secret() -> str:
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    """A secret of ours is too random to guess, so it needs no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def new_password() -> str:
    return "-".join(secrets.token_hex(2) for _ in range(5))


def hash_password(password: str) -> str:
    if not limits.SHORTEST_PASSWORD <= len(password) <= limits.LONGEST_PASSWORD:
        cause = Message(
            "A password has %(shortest_password)s to %(longest_password)s characters.",
            shortest_password=limits.SHORTEST_PASSWORD,
            longest_password=limits.LONGEST_PASSWORD,
        )
        raise Refused(Problem("invalid_password", cause, field="password"))
    return _hasher.hash(password)


def is_password(password: str, hashed: str | None) -> bool:
    """Takes as long without a hash, so that the time does not tell which names exist."""
    hashed = hashed or _decoy()
    try:
        return _hasher.verify(hashed, password)
    except (VerifyMismatchError, UnicodeEncodeError):
        return False


@cache
def _decoy() -> str:
    return hash_password(new_secret())
