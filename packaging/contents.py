"""What goes into the packaged app, and the notices that must go with it. An entry is (name, source, kind)."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from neurowire.data.tables.columns.months import LANGUAGES
from neurowire.project import licences

HERE = Path(__file__).parent
# Installed for tests and benchmarks, or part of Python, and imported only optionally by the app's libraries.
UNUSED_MODULES = [
    *("hypothesis", "jax", "mypy", "onnxruntime", "openpyxl", "pytest", "scipy", "setuptools", "sklearn", "torch"),
    "transformers",
    *("curses", "readline", "sqlite3", "tkinter", "numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool"),
    *("dask", "distributed", "hf_xet", "onnxscript", "onnx.backend", "pandas", "matplotlib", "pydicom.examples"),
    *(
        f"pyarrow.{part}"
        for part in ("acero", "cuda", "dataset", "flight", "fs", "orc", "parquet", "substrait", "tests")
    ),
    *("PIL._imagingft", "PIL._imagingcms", "PySide6.QtNetwork"),
]
# Imported by name, or by compiled code, where PyInstaller cannot see it.
HIDDEN_MODULES = [
    "neurowire_resources",
    *(f"imagecodecs._{part}" for part in ("jpeg2k", "jpeg8", "jpegls", "png", "tiff", "shared", "shared_cython")),
    *(f"pydicom.pixels.decoders.{part}" for part in ("gdcm", "pillow", "pyjpegls", "pylibjpeg", "rle")),
]
_UNUSED_FILES = re.compile(
    r"translations/|plugins/(egl|generic|networkinformation|tls)|Qt6(EglF|Network)|opengl32sw|direct_url\.json|RECORD$"
    r"|platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhr|vnc)|imageformats/(lib)?q(tga|tiff|wbmp|webp)"
    r"|pydicom/data/\w+_files|pyarrow/(include|includes|src|tests)/|\.(pxd|pxi|pyx|pyi)$"
    r"|arrow_(azure|flight|gcs|s3|python_flight|python_parquet)"
    r"|pyarrow/_(acero|azurefs|dataset|flight|gcsfs|hdfs|orc|parquet|s3fs|substrait)"
    rf"|babel/locale-data/(?!(root|en|{'|'.join(LANGUAGES)})\.dat)"
)
# Linux's own libraries stay on the system, where they match its drivers and fonts, except those that it often lacks.
_CARRIED = re.compile(
    r"lib(xcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)|xkbcommon(-x11)?|bz2|crypto|ffi|lzma|python.*|ssl|uuid)\."
)
_STRIPPED = re.compile(
    r"libllvmlite|libpython|libarrow|libparquet|lib-dynload/|tokenizers/"
)  # never OpenBLAS, which stripping breaks

_QT = """Qt and PySide6

They are used under the GNU Lesser General Public License, version 3, which follows. They are unchanged shared
libraries in the PySide6 and shiboken6 folders, and you may replace them. Their source is at https://download.qt.io/,
and https://doc.qt.io/qt-6/licenses-used-in-qt.html has the notices of the code that Qt includes, such as ICU."""


def _is_the_systems(source: str) -> bool:
    return sys.platform == "linux" and source.startswith(("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"))


def is_wanted(entry: tuple[str, str, str]) -> bool:
    name, source = Path(entry[0]).as_posix(), entry[1]
    loose_library = _is_the_systems(source) and "/" not in name and name.startswith("lib")
    return not _UNUSED_FILES.search(name) and (not loose_library or bool(_CARRIED.match(name)))


def slimmed(binaries: list[tuple[str, str, str]], scratch: Path) -> list[tuple[str, str, str]]:
    kept = []
    for name, source, kind in filter(is_wanted, binaries):
        if sys.platform == "linux" and kind != "SYMLINK" and _STRIPPED.search(name) and not _is_the_systems(source):
            scratch.mkdir(parents=True, exist_ok=True)
            subprocess.check_call(["strip", "--strip-unneeded", "-o", stripped := scratch / Path(name).name, source])
            source = str(stripped)
        kept.append((name, source, kind))
    return kept


def notices(binaries: list[tuple[str, str, str]], scratch: Path) -> tuple[str, str, str]:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    files = {"Python": next(path for folder in folders for path in Path(folder).glob("LICENSE*.txt"))}
    for _, source, _ in binaries:
        if _is_the_systems(source):
            owner = subprocess.check_output(["dpkg-query", "-S", f"*/{Path(source).name}"], text=True).split(":")[0]
            files[owner] = Path("/usr/share/doc", owner, "copyright")
    texts = [f"{name}\n\n{path.read_text('utf-8')}" for name, path in files.items()]
    gnu = [(HERE / "licences" / name).read_text("utf-8") for name in ("LGPL-3.0.txt", "GPL-3.0.txt")]
    (path := scratch / licences.NOTICES).write_text(licences.joined(licences.notices(), *texts, _QT, *gnu), "utf-8")
    return licences.NOTICES, str(path), "DATA"
