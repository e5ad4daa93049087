"""Errors that the user can mend."""


class Problem(Exception):
    """What went wrong, and what to do about it."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause}\n  {remedy}")


def gist(error: BaseException) -> str:
    """The first line of a library's error, which may run to a page."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
