"""Errors that a user can act on. The command line shows them without a traceback."""


class PeermapError(Exception):
    """Base of all errors that peermap raises on purpose."""


class InputError(PeermapError, ValueError):
    """The data or the settings cannot give a right answer."""


class PluginError(PeermapError):
    """A plugin failed to load, or broke the contract of its hook."""


class DataWarning(UserWarning):
    """Something in the data was dropped or looks wrong."""


class LongRunWarning(UserWarning):
    """A run may take over ten minutes. It comes at the start, with the estimate in `seconds`."""

    def __init__(self, message: str, seconds: float = 0.0) -> None:
        super().__init__(message)
        self.seconds = seconds
