"""Every error that Neurowire raises on purpose. Each message is a plain sentence that can be shown to anyone."""

import contextlib
from collections.abc import Iterator


class NeurowireError(Exception):
    """Something that the user can put right."""


class SettingError(NeurowireError):
    """A layer's option or a training setting has a value that it cannot take."""


class NetworkError(NeurowireError):
    """An edit is not allowed, or the network has a problem that stops it from running."""


class DataError(NeurowireError):
    """The data cannot be read, or does not suit the project."""


class DataWarning(UserWarning):
    """A remark about a file as a whole, such as that it writes its dates in another way than the training file."""


class FileError(NeurowireError):
    """A project cannot be opened, or a file cannot be written."""


class BlowUpError(NeurowireError):
    """The loss blew up. Training has stopped, and the last good weights are back in place."""

    rate: float  # a learning rate to try instead


@contextlib.contextmanager
def reading(name: object) -> Iterator[None]:
    """Name the file in any complaint about data."""
    try:
        yield
    except DataError as error:
        error.args = (f"{name}: {error}",)
        raise
