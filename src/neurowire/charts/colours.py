"""The colours that the window and the report share."""

PAPER = "#ffffff"
CANVAS = "#f4f5f9"
LINE = "#e1e4ec"
IDLE = "#eaebf0"
INK = "#171a26"
MUTED = "#5b6478"
WIRE = "#8d99b0"
ACCENT = "#4f46e5"
INPUT = "#0b7c73"
OUTPUT = "#be1871"
AGAINST = "#e8710f"  # a weight's sign, everywhere
FOR = "#2563eb"  # the pair is safe for colour-blind eyes
SERIES = AGAINST, FOR, INPUT, OUTPUT, "#7c3aed", "#a16207", "#475569", "#65a30d", "#dc2626", "#0ea5e9"
