"""Pictures in folders and zips, and arrays in files."""

PICTURE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".gif"),
    *(".tif", ".tiff", ".bmp", ".dcm", ".dicom"),
)
NO_CLASS = {"unlabelled", "unlabeled", "unsorted", "tolabel"}  # a folder or a column for pictures that have none yet
