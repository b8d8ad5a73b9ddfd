"""The errors that askance raises on purpose. Each message names a cause and a remedy."""


class AskanceError(Exception):
    """Base of every error that a caller is expected to handle."""


class InputError(AskanceError):
    """The call was wrong or its input was refused. Nothing was changed."""


class PurposeError(InputError):
    """The policy wants a purpose for this text. Ask the user why, and call again with their reply."""


class SetupError(AskanceError):
    """The pack, the library or the machine is not in a state to do the work."""


def in_one_line(error: Exception) -> str:
    return str(error).replace("\n", " ")
