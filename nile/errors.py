"""The one error that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause, and is shown to the user as it is."""
