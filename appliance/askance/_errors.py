"""The errors that askance raises on purpose. Each message names a cause and a remedy."""


class AskanceError(Exception):
    """Base of every error that a caller is expected to handle."""


class InputError(AskanceError):
    """The call was wrong or its input was refused. Nothing was changed."""


class SetupError(AskanceError):
    """The pack, the library or the machine is not in a state to do the work."""
