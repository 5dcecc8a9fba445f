"""How a label that was given in the app finds its row again in a file that has changed.

A plain hash of a row could be undone by guessing the row. So each is keyed with a secret that is made from the whole
of the data. The project never holds the secret: each computer that has read the data remembers it.
"""

import hashlib
import hmac
from collections import Counter

import numpy as np

from neurowire import folders
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset

_FOLDER, _SAMPLE = "label-secrets", 100  # rows


def of_labels(data: Dataset, waiting: Array, digest: str) -> dict[int, str]:
    """A key for each row that has been labelled. `waiting` are all the rows that have no answer in the file."""
    if not data.labels:
        return {}
    assert data.identities
    sample = data.identities(np.arange(0, len(data.x), len(data.x) // _SAMPLE + 1))
    secret = hashlib.sha256(repr(sample).encode(errors="replace")).digest()
    folders.remember(_FOLDER, digest, secret)
    keys = _keys(data, _like_any_of(data, list(data.labels), waiting), secret)
    return {row: keys[row] for row in data.labels if row in keys}


def of_unlabelled_rows(data: Dataset, digest: str) -> dict[int, str]:
    """As they would be in the data that has this digest. There are none if this computer has never read that."""
    secret = folders.recall(_FOLDER, digest)
    return {} if secret is None else _keys(data, data.unlabelled, secret)


def _like_any_of(data: Dataset, rows: list[int], among: Array) -> Array:
    """Those that could be copies of these rows, by a quick look at a few of their numbers."""
    flat = data.x.reshape(len(data.x), -1)
    some = np.nan_to_num(flat[:, :: flat.shape[1] // 8 + 1][among].astype(float))
    mine = np.isin(among, rows)
    return np.asarray(among[np.logical_and.reduce([np.isin(values, values[mine]) for values in some.T])])


def _keys(data: Dataset, rows: Array, secret: bytes) -> dict[int, str]:
    """Rows that are alike in every cell are told apart by their order, so long as there are as many as before."""
    assert data.identities
    identities = data.identities(rows)
    copies = Counter(identities)
    earlier = Counter[str]()
    keys = {}
    for row, identity in zip(rows.tolist(), identities, strict=True):
        message = f"{identity} {earlier[identity]} of {copies[identity]}"
        keys[row] = hmac.digest(secret, message.encode(errors="replace"), "sha256").hex()[:32]
        earlier[identity] += 1
    return keys
