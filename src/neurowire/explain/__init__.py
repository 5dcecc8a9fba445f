"""Why a model answers as it does, and what goes on inside it."""
