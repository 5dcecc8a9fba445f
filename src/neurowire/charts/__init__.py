"""A chart as plain numbers and words, and its SVG. The window and the report both draw that."""
