"""The kinds of picture that are not read, each with its name and a way to convert it."""

import re
from typing import NamedTuple


class OtherFormat(NamedTuple):
    name: str
    advice: str
    suffixes: str
    signature: bytes = b""  # a pattern for its first bytes, by which it is known under another suffix

    @property
    def refusal(self) -> str:
        return f"it is {self.name}, which Neurowire does not read. {self.advice}."


_WITH_GIMP = "Open it in the program that made it, or in GIMP, and export it as PNG"
HEIC = OtherFormat(
    "a HEIC picture",
    "Convert it to JPEG: on a Mac, select it in the Finder and choose Quick Actions, then Convert Image; on Windows, "
    "open it in Photos and choose Save as",
    ".heic .heif .hif",
    rb"....ftyp(hei[cxms]|hev[cx]|(mif1|msf1).{4,24}hei[cx])",
)
OTHER_FORMATS = (
    HEIC,
    OtherFormat(
        "a camera raw file",
        "Export it as JPEG or TIFF from your camera’s program, or from darktable",
        ".dng .cr2 .cr3 .crw .nef .nrw .arw .sr2 .orf .rw2 .raf .pef .srw .3fr .iiq .x3f",
        rb"....ftypcrx |FUJIFILMCCD-RAW",
    ),
    OtherFormat(
        "a video",
        "Save its frames as pictures, for example with: ffmpeg -i VIDEO -vf fps=1 frame%04d.png",
        ".mp4 .m4v .mov .avi .mkv .webm .wmv .mpg .mpeg .3gp .flv",
        rb"....ftyp(isom|mp4|qt  |M4V|3gp)|RIFF....AVI |\x1a\x45\xdf\xa3",
    ),
    OtherFormat(
        "an SVG drawing",
        "Open it in Inkscape, and export it as PNG",
        ".svg .svgz",
        rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg",
    ),
    OtherFormat("an EPS, Illustrator or metafile drawing", _WITH_GIMP, ".eps .ai .wmf .emf", rb"%!PS"),
    OtherFormat("a PDF document", "Export its pages as PNG, from Preview or GIMP", "", rb"%PDF-"),
    OtherFormat("a Photoshop (PSD) file", _WITH_GIMP, ".psd .psb", rb"8BPS"),
    OtherFormat("a GIMP (XCF) file", "Open it in GIMP, and export it as PNG", ".xcf", rb"gimp xcf"),
    OtherFormat("a JPEG XL picture", _WITH_GIMP, ".jxl", rb"\xff\x0a|\0\0\0\x0cJXL "),
    OtherFormat("a JPEG 2000 picture", _WITH_GIMP, ".jp2 .j2k .jpx", rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51"),
    OtherFormat("a Netpbm (PGM or PPM) picture", _WITH_GIMP, ".pbm .pgm .ppm .pnm"),
    OtherFormat("an OpenEXR picture", _WITH_GIMP, ".exr", rb"\x76\x2f\x31\x01"),
    OtherFormat("a TGA picture", _WITH_GIMP, ".tga"),
    OtherFormat("an icon file", _WITH_GIMP, ".ico .icns"),
    OtherFormat(
        "a NIfTI volume",
        "Open it in 3D Slicer or Fiji, and save the slices that you need as DICOM or TIFF",
        ".nii .nii.gz",
        rb".{344}n[+i]1\0",
    ),
    OtherFormat(
        "an NRRD or MetaImage volume",
        "Open it in 3D Slicer, and export it as DICOM",
        ".nrrd .nhdr .mha .mhd",
        rb"NRRD000",
    ),
    OtherFormat(
        "a microscope’s own file",
        "Open it in QuPath or Fiji, and export the regions that you need as TIFF",
        ".svs .ndpi .mrxs .scn .vsi .czi .lif .nd2 .oib",
    ),
)
_BY_SUFFIX = {suffix: one for one in OTHER_FORMATS for suffix in one.suffixes.split()}
OTHER_SUFFIXES = tuple(_BY_SUFFIX)


def by_name(name: str) -> OtherFormat | None:
    """Raw files and slides are TIFFs inside, in which Pillow would find only a thumbnail. So the suffix comes first."""
    lower = name.lower()
    return next((one for suffix, one in _BY_SUFFIX.items() if lower.endswith(suffix)), None)


def by_content(content: bytes) -> OtherFormat | None:
    head = content[:1024]
    return next((one for one in OTHER_FORMATS if one.signature and re.match(one.signature, head, re.DOTALL)), None)
