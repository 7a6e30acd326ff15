"""Users' text as one harmless line of a log or a terminal."""


def printable(text: str) -> str:
    r"""Spell out control characters, with which an id could forge a line or drive the terminal.

    >>> print(printable("US1\nerror"))
    US1\nerror
    """
    return "".join(c if c.isprintable() or c == "\u3000" else ascii(c)[1:-1] for c in text)
