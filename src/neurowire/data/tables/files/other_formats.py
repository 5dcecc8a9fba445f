"""Refusing a file that is not read, by the name of its format, and with how to convert it."""

import re

from neurowire.errors import DataError

_COPY = "Copy its table into a spreadsheet, and save that as xlsx or CSV."
_IMPORT = "Import it into a spreadsheet, and save it as xlsx or CSV."
_UNPACK = "Unpack it, and choose the table that is inside."
_EXPORT = "Export the table as CSV from the program that made it."
_IF_TEXT = "If it is text with many control characters in it, name its encoding (--encoding utf-8)."
_WORD = "a Word document", _COPY
_OR_FROM_R = f"{_UNPACK} If it is R’s data, save it from R with write.csv."
_BY_SIGNATURE = {
    rb"%PDF-": ("a PDF", _COPY),
    rb"PAR1[\0\x15]": (
        "a Parquet file",
        'In Python, pandas.read_parquet(FILE).to_csv("table.csv", index=False) converts it.',
    ),
    rb"ARROW1\0|FEA1.{,60}\0": (
        "a Feather (Arrow) file",
        'In Python, pandas.read_feather(FILE).to_csv("table.csv", index=False) converts it.',
    ),
    rb"SQLite format 3\0": ("an SQLite database", "Open it in DB Browser for SQLite, and export the table as CSV."),
    rb"Rar!\x1a\x07": ("a RAR archive", _UNPACK),
    rb"7z\xbc\xaf\x27\x1c": ("a 7-Zip archive", _UNPACK),
    rb".{256}\0ustar": ("a tar archive", _UNPACK),
    rb"BZh\d1AY&SY": ("compressed with bzip2", _OR_FROM_R),
    rb"\xfd7zXZ\0": ("compressed with xz", _OR_FROM_R),
    rb"\x28\xb5\x2f\xfd": ("compressed with Zstandard", _UNPACK),
    rb"RD[ABX][23]\n": ("an R workspace (.RData)", 'In R, load(FILE) and then write.csv(NAME, "table.csv").'),
    rb"[XB]\n\0\0\0[\x02\x03]|A\n[23]\n\d{6}\n": (
        "an R object (.rds)",
        'In R, write.csv(readRDS(FILE), "table.csv") converts it.',
    ),
    rb"MATLAB \d\.\d MAT-file": ("a MATLAB file", "In MATLAB, load it, and save it with writetable or writematrix."),
    rb"\x89HDF\r\n|\x0e\x03\x13\x01": ("an HDF5 or HDF4 file", _EXPORT),
    rb"CDF[\x01\x02\x05]": ("a NetCDF file", _EXPORT),
    rb"\0\x01\0\0Standard (Jet|ACE) DB": ("an Access database", "In Access, export the table to Excel."),
    rb"ORC[\0-\x08\x0a-\x1f].{,60}\0": ("an ORC file", _EXPORT),
    rb"Obj\x01": ("an Avro file", _EXPORT),
    rb"\x80[\x02-\x05]": ("a Python pickle", "If you trust it, load it in Python, and save it as CSV."),
    rb"[\x03\x30\x83\x8b\xf5].[\x01-\x0c][\x01-\x1f].{8}\0\0": ("a dBase table", _IMPORT),
    rb"\0{12}\xc2\xea\x81\x63": ("a SAS catalog of labels", "Choose the .sas7bdat file that goes with it."),
    rb"\*\*COMPRESSED\*\*": (
        "a SAS CPORT file",
        "In SAS, restore it with PROC CIMPORT, and choose the .sas7bdat file.",
    ),
    rb"\{\\rtf": ("an RTF document", _COPY),
}
_BY_START_OF_TEXT = {
    rb'(?:\[\s*)*\{\s*["}]|\[\s*\[\s*[-\d"]|\[\s*[-\d"][^\]]*,': (
        "JSON",
        "In Excel, choose Data, Get Data, From File, From JSON, and save the table as xlsx.",
    ),
    rb"(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body|table|meta|div)\b": ("an HTML page", _COPY),
    rb"<\?xml|<[a-z!][^<>]*>\s*<": ("XML", _IMPORT),
}
_BY_PART = {  # names among the parts of a zip, or of an old Office file
    b"Index/Document.iwa": ("an Apple Numbers or Pages file", "In Numbers, choose File, Export To, Excel."),
    b"word/document.xml": _WORD,
    b"ppt/presentation.xml": ("a PowerPoint presentation", _COPY),
    b"vnd.oasis.opendocument.text": ("an OpenDocument text", _COPY),
    b"vnd.oasis.opendocument.presentation": ("an OpenDocument presentation", _COPY),
    "WordDocument".encode("utf-16-le"): _WORD,
}


def _refusal(name: str, how: str) -> DataError:
    return DataError(f"it is {name}, which Neurowire does not read. {how}")


def refuse_by_signature(content: bytes) -> None:
    for signature, words in _BY_SIGNATURE.items():
        if re.match(signature, content[:264], re.DOTALL):
            raise _refusal(*words)


def refuse_markup(text: bytes) -> None:
    for start, words in _BY_START_OF_TEXT.items():
        if re.match(start, text[:1000].lstrip(), re.IGNORECASE):
            raise _refusal(*words)


def refuse_if_packed(content: bytes) -> None:
    """For a file that is packed as a workbook is, and has turned out not to be one."""
    for part, words in _BY_PART.items():
        if part in content:
            raise _refusal(*words)


def refusal_of_bytes() -> DataError:
    """Of a file that is not text, and is in no format that is known here."""
    return DataError(f"it is not a table in a format that Neurowire reads. {_EXPORT} {_IF_TEXT}")
