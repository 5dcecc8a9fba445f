"""The colours that the window and the report share."""

PAPER, CANVAS, LINE, IDLE = "#ffffff", "#f4f5f9", "#e1e4ec", "#eaebf0"
INK, MUTED, WIRE = "#171a26", "#5b6478", "#8d99b0"
ACCENT, INPUT, OUTPUT = "#4f46e5", "#0b7c73", "#be1871"
AGAINST, FOR = "#e8710f", "#2563eb"  # a weight's sign, everywhere; the pair is safe for colour-blind eyes
SERIES = AGAINST, FOR, INPUT, OUTPUT, "#7c3aed", "#a16207", "#475569", "#65a30d", "#dc2626", "#0ea5e9"
