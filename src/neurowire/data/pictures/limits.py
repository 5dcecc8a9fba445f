"""The largest picture that is read."""

from neurowire.errors import DataError

MOST_PIXELS = 120_000_000
MOST_BYTES = 2**29
TOO_LARGE = f"it has more than {MOST_PIXELS // 10**6} million pixels, which is the limit."


def require_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise DataError(TOO_LARGE)
