"""Things to try on a network: making new examples with it, and fooling it."""
