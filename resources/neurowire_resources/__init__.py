"""Files that ship with Neurowire: data sets, examples, fonts and icons."""
