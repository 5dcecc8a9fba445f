"""Plain text that a network learns to continue: its tokens, and how its file is read and checked."""
