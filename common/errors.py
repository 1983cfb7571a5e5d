"""The error for a user's mistake. Anything else that is raised is a bug, and is never caught or shortened."""


class InputError(ValueError):
    """A text, file, model or option cannot be used. The message says why, and what to do.

    Example:
        >>> import sentitrace
        >>> try:
        ...     sentitrace.read_penn("(3 good")
        ... except sentitrace.InputError as error:
        ...     print(error)
        line 1: the tree lacks 1 closing bracket(s)
    """


# These are also the built-in error that Python's convention gives each case, so either `except` catches them.


class InputTypeError(InputError, TypeError):
    """A value of the wrong type."""


class FileError(InputError, OSError):
    """A file or a model that cannot be read."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or a model that is not there."""
