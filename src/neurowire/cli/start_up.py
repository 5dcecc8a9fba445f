"""Most of a short command's time goes in importing. These settings cut that, for the whole process."""

import gc
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

_IMPORTED_OBJECTS = 250_000  # a few more than the imports make


def hasten() -> None:
    sys.meta_path[:] = [_FinderHidingPandas if finder is PathFinder else finder for finder in sys.meta_path]
    _put_off_the_first_collection()


class _FinderHidingPandas(PathFinder):
    """Arrow imports pandas wherever that is installed, which takes a fifth of a second, to recognise DataFrames.

    It also searches the whole path for dateutil at every list. Neurowire uses neither, so both are missing at once,
    until Dask wants to compare its libraries with a cluster's.
    """

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in ("pandas", "dateutil") and "dask" not in sys.modules:
            return None
        return super().find_spec(name, path, target)


def _put_off_the_first_collection() -> None:
    """What imports make is never garbage, yet Python would search it for cycles hundreds of times."""
    usual = gc.get_threshold()

    def restore(phase: str, details: dict[str, int]) -> None:
        gc.set_threshold(*usual)
        gc.callbacks.remove(restore)

    gc.set_threshold(_IMPORTED_OBJECTS)
    gc.callbacks.append(restore)
