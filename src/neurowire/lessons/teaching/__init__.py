"""For teachers: hand-ins, the class table made from them, and starting and packing a lesson of one's own."""
