"""The errors that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause, and is shown to the user as it is."""


class ArgumentError(InputError):
    """It names arguments in backticks, so that the command line can spell them as its options."""
