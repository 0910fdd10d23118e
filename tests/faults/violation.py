class Violation(AssertionError):
    """A promise was broken."""


def require(condition, message):
    if not condition:
        raise Violation(message)
