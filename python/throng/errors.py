"""What Throng raises. Each message is the command line's, with the place, the cause and a remedy."""

import inspect
import itertools
import traceback
import warnings


class ThrongError(Exception):
    """The base of the others."""


class InputError(ThrongError, ValueError):
    """The input is wrong. The message lists every fault that was found."""


class DeviceError(ThrongError):
    """No adapter could be opened, or the one in use has failed."""


class SimulationError(ThrongError):
    """A safety check stopped the simulation, whose state must not be used."""


class OutputError(ThrongError, OSError):
    """A result could not be written."""


class ThrongWarning(UserWarning):
    """Something was odd about the input, and has been dealt with."""


def _warn(message: str) -> None:
    """Blames the caller's line, however deep in this package the library was called."""
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    own = itertools.takewhile(lambda frame: frame.f_globals.get("__package__") == __package__, frames)
    warnings.warn(message, ThrongWarning, stacklevel=1 + len(list(own)))
