"""What the menus do: opening, saving, importing, scoring and downloading."""
