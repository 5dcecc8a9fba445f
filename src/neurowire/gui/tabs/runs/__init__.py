"""Earlier runs, rewinding, and searching for better settings."""
