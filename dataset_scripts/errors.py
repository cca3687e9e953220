"""The error for raw data that cannot be used."""


class SourceError(ValueError):
    """The message names the file, the line where there is one, the cause and the fix."""
