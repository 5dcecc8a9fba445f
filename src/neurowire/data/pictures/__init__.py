"""Pictures in folders and zips, and arrays in files."""
