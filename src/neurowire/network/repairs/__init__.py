"""The fixes for a block that cannot be built, beyond changing its own options."""
