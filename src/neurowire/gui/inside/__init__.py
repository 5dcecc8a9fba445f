"""The pages that show what goes on inside a block. `pages.py` says which kind of block has which."""
