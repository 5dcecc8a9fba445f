# PyInstaller's recipe for all three systems. `python dev.py package` runs it, and then makes the installers.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
import contents

BUILD = Path(SPECPATH).parent / "build"
analysis = Analysis(
    ["../src/neurowire/__main__.py"],
    pathex=["../src", "../resources"],
    # Every module, because the layers are found by looking in their folder, which PyInstaller cannot foresee.
    hiddenimports=[*collect_submodules("neurowire"), *contents.HIDDEN_MODULES],
    datas=[
        *collect_data_files("neurowire_resources", include_py_files=True),  # exports are made from some
        *copy_metadata("neurowire"),
        ("../docs/*.md", "neurowire_manual"),
        ("../docs/pictures", "neurowire_manual/pictures"),
    ],
    runtime_hooks=[str(Path(SPECPATH, "at_launch.py"))],
    excludes=contents.UNUSED_MODULES,
    # The kernel cache is named after the kernels' files. Loose modules also make a download 6 MB smaller.
    noarchive=True,
)
binaries = contents.slimmed(analysis.binaries, BUILD / "stripped")
datas = [*filter(contents.is_wanted, analysis.datas), contents.notices(binaries, BUILD)]
icon = {"win32": BUILD / "neurowire.ico", "darwin": BUILD / "neurowire.icns"}.get(sys.platform)
code = PYZ(analysis.pure)


def program(name, console):
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon and str(icon))


# On Windows a program either always has a console or never has one, so there are two.
programs = [program("neurowire", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("neurowire-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="neurowire")

if sys.platform == "darwin":
    kind = "org.neurowire.project"
    BUNDLE(
        folder,
        name="Neurowire.app",
        icon=str(icon),
        bundle_identifier="org.neurowire.Neurowire",
        version=version("neurowire"),
        info_plist={
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "Neurowire project", "CFBundleTypeRole": "Editor", "LSItemContentTypes": [kind]}
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": kind,
                    "UTTypeDescription": "Neurowire project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["nwire"]},
                }
            ],
        },
    )
