"""Where Neurowire keeps its own files, which belong to one user."""

import contextlib
import os
from pathlib import Path

import platformdirs


def state(name: str) -> Path:
    """For autosaves and the log. It is private, since an autosave may hold the user's rows. Raises OSError."""
    root = Path(os.environ.get("NEUROWIRE_STATE_DIR") or platformdirs.user_state_dir("neurowire", appauthor=False))
    for folder in (root, root / name):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return root / name


def remember(folder: str, key: str, content: bytes) -> None:
    """On this computer, if it can be written."""
    with contextlib.suppress(OSError):
        (state(folder) / key).write_bytes(content)


def recall(folder: str, key: str) -> bytes | None:
    try:
        return (state(folder) / key).read_bytes()
    except OSError:
        return None


def remember_place(folder: str, key: str, file: Path) -> None:
    with contextlib.suppress(OSError):  # the working folder may have gone
        remember(folder, key, os.fsencode(file.absolute()))


def recall_place(folder: str, key: str) -> Path | None:
    seen = recall(folder, key)  # a full disk leaves it empty
    return Path(os.fsdecode(seen)) if seen else None


def caches() -> list[Path]:
    """Places for compiled kernels, the best first."""
    places = platformdirs.PlatformDirs("neurowire", appauthor=False)
    folders = os.environ.get("NUMBA_CACHE_DIR"), places.user_cache_dir, places.user_state_dir
    return [Path(folder, "neurowire-kernels") for folder in folders if folder]


def downloads() -> Path:
    return Path(os.environ.get("NEUROWIRE_DOWNLOAD_DIR") or platformdirs.user_data_dir("neurowire", appauthor=False))
