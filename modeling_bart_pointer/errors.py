"""Errors whose message is written for the user: the cause, then the fix."""


class PassageOrderingError(Exception):
    """The base of every error that this project raises on purpose."""


class InputError(PassageOrderingError, ValueError, TypeError):
    """Text, a file or an argument cannot be used as given."""


class ModelError(PassageOrderingError, OSError):
    """A model cannot be found, read or used for ordering."""


def first_line(error: BaseException) -> str:
    """The gist of another library's error, to quote in ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__
