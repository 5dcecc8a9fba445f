"""The window. Widgets show state and call actions; what they show is computed below this folder."""

import builtins

# For its optional snake_case names, PySide replaces Python's import with one that reads the source of every module.
_usual_import = builtins.__import__
import PySide6.QtCore  # noqa: E402, F401

builtins.__import__ = _usual_import
