"""Loading 10,000 JPEGs of 640 × 480, beside a plain loop over Pillow: `python dev.py bench pictures`."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import neurowire as nw
import neurowire.project.drafts
from neurowire import waiting

COUNT = 10_000


def megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def cancel(share):
    global asked
    if share > 0.3:
        asked = time.perf_counter()
        raise waiting.Cancelled


with tempfile.TemporaryDirectory() as scratch:
    random = np.random.default_rng(0)
    for number in range(COUNT):
        (folder := Path(scratch, "abcd"[number % 4])).mkdir(exist_ok=True)
        Image.fromarray(random.integers(0, 256, (30, 40, 3), np.uint8)).resize(
            (640, 480), Image.Resampling.BILINEAR
        ).save(folder / f"{number}.jpg")
    before, started, used = megabytes(), time.perf_counter(), time.process_time()
    x = nw.Project.from_data(scratch).data.x
    took = time.perf_counter() - started
    print(f"{took:.1f} s on {(time.process_time() - used) / took:.1f} cores")
    print(f"{megabytes() - before:.0f} MB more at the peak, for {x.nbytes / 2**20:.0f} MB of pictures")
    started = time.perf_counter()
    for path in Path(scratch).glob("*/*.jpg"):
        np.asarray(Image.open(path).resize(x.shape[2:0:-1]))
    print(f"{(time.perf_counter() - started) / took:.1f} times as fast as the plain loop")
    try:
        with waiting.listening(cancel):
            nw.Project.from_data(scratch)
    except waiting.Cancelled:
        print(f"cancelled in {1000 * (time.perf_counter() - asked):.0f} ms")
