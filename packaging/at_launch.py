"""PyInstaller runs this before the app."""

import sys
import types

# pydicom imports this, which looks for sample files that the package leaves out, and would then try to download them.
sys.modules["pydicom.examples"] = types.ModuleType("pydicom.examples")
