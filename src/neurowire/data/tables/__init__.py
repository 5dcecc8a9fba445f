"""Spreadsheets as people save them: from bytes to a grid, to the cells of a table, to columns, to a checked plan."""
