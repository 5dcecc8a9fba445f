"""The window's side of teaching: saving a hand-in, the class table, and making a lesson of one's own."""
