"""Spreadsheets as people save them: from bytes to a grid, to the cells of a table, to columns, to a checked plan."""

import os

# Arrow's own allocator holds on to a third of a large table's memory after it has been read.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
