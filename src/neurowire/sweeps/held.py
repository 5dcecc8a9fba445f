"""What a worker holds while it runs trials. This module imports nothing, so a new process loads it at once."""

from typing import Any

SHARED: dict[str, Any] = {}  # each sweep's data, by its token, for as long as that sweep is wanted
