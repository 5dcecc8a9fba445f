"""Texts as rows of numbers, so that an example with text in it is still one array.

Each number holds six bytes of UTF-8, which a double does exactly. Zeros fill the room that a text does not need.
"""

import math
from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array

BYTES_EACH = 6
LEAST_ROOM = 768  # bytes for each text
MOST_ROOM = 12_288
_ALL_ROOM = 2**28  # bytes for all of a column's texts
_ROOM_IN_A_HUGE_TABLE = 192


def room_for(sizes: Array, rows: int) -> int:
    """In bytes: twice what nearly all of these texts need, so that one huge text does not make every example huge."""
    wanted = 2 * float(np.quantile(sizes, 0.99))
    room = LEAST_ROOM * 2 ** math.ceil(math.log2(max(1, wanted / LEAST_ROOM)))
    while room > MOST_ROOM or (room * rows > _ALL_ROOM and room > _ROOM_IN_A_HUGE_TABLE):
        room //= 2
    return int(room)


def cut(texts: Sequence[str], room: int) -> list[str]:
    """As much of each as fits, without spaces around it, and without half a letter at its end."""
    plain = (text.replace("\0", " ") for text in texts)  # a zero would pass for unused room
    return [text.strip().encode(errors="replace")[:room].decode(errors="ignore").strip() for text in plain]


def describe_room(room: int) -> str:
    return f"{room:,} bytes, or about {round(room / 6, -1):,.0f} English words"


def packed(texts: Sequence[str], room: int) -> Array:
    """Of texts that fit."""
    encoded = np.array([text.encode() for text in texts], f"S{room}")
    doubles = np.zeros((len(texts), room // BYTES_EACH, 8), np.uint8)
    doubles[..., :BYTES_EACH] = encoded.view(np.uint8).reshape(len(texts), room // BYTES_EACH, BYTES_EACH)
    return doubles.view("<u8")[..., 0].astype(float)


def unpacked(numbers: Array) -> list[str]:
    whole = np.ascontiguousarray(numbers, "<u8")[..., None]
    encoded = np.ascontiguousarray(whole.view(np.uint8)[..., :BYTES_EACH])
    rows = encoded.reshape(len(numbers), BYTES_EACH * numbers.shape[1])
    return [row.tobytes().rstrip(b"\0").decode() for row in rows]
