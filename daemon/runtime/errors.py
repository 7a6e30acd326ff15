"""Failures whose message tells the user what to do; the command line prints them untraced."""


class PatentdError(Exception):
    """The work could not be done."""

    exit_status = 1


class SettingsError(PatentdError):
    """The settings or arguments are wrong."""

    exit_status = 2


class StateError(PatentdError):
    """The state folder cannot be used as it is."""


class Unavailable(PatentdError):
    """The request may work if it is made again later."""


class Rejected(PatentdError):
    """One record is unusable. `reason` is a stable code; `detail` never quotes patent text."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"
