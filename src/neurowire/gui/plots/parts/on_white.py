"""A plot that was drawn in the dark theme, in the colours that it has in the light one, which suit paper."""

import base64
import io
import re

import numpy as np
from PIL import Image

from neurowire.gui import theme

_COLOUR = re.compile(rb'((?:fill|stroke|stop-color)="#)([0-9a-f]{6})')
_PICTURE = re.compile(rb'(xlink:href="data:image/png;base64,)([^"]+)')


def on_white(svg: bytes) -> bytes:
    """Widgets keep the colours that they were made with, so the colours are exchanged in what they have drawn."""
    light = theme.light_colours()

    def colour(found: re.Match[bytes]) -> bytes:
        dark = bytes.fromhex(found[2].decode())
        return found[1] + light.get(dark, dark).hex().encode()

    def picture(found: re.Match[bytes]) -> bytes:
        return found[1] + base64.b64encode(_lit(base64.b64decode(found[2]), light))

    return _PICTURE.sub(picture, _COLOUR.sub(colour, svg))


def _lit(png: bytes, light: dict[bytes, bytes]) -> bytes:
    """A picture with any colour that is not the theme's is the user's own, such as an X-ray, and stays as it is."""
    pixels = np.array(Image.open(io.BytesIO(png)).convert("RGBA"))
    is_drawn = pixels[..., 3] > 0
    packed, places = np.unique(pixels[is_drawn].view("V4"), return_inverse=True)
    colours = [bytes(one)[:3] for one in packed]
    if not all(colour in light for colour in colours):
        return png
    exchanged = np.frombuffer(b"".join(light[colour] for colour in colours), np.uint8).reshape(-1, 3)
    pixels[is_drawn, :3] = exchanged[places.ravel()]
    written = io.BytesIO()
    Image.fromarray(pixels).save(written, "PNG")
    return written.getvalue()
