"""Pictures as the network will receive them, before a network is built."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QWidget

from neurowire.data.findings import setting
from neurowire.gui.dialogs.review import ReviewDialog
from neurowire.gui.plots.gallery import Gallery
from neurowire.gui.plots.table import Cell, TextTable

if TYPE_CHECKING:
    from neurowire.data.pictures.review import CollectionReview


class PicturesDialog(ReviewDialog):
    review: "CollectionReview"
    TITLE = "Data check"
    PAGES = ("What it will receive", "Classes", "Skipped files")
    HINT = ""
    READING = ()
    USING = ("Learn", "Size", "Colour")

    def _pages(self) -> list[QWidget]:
        self.gallery = Gallery(np.zeros(0), "Each picture, as the network will receive it.", 84)
        self.classes = TextTable()
        self.skipped = TextTable()
        self.classes.widest = self.skipped.widest = 460
        return [self.gallery, self.classes, self.skipped]

    def _show_menus(self) -> None:
        choices = self.review.choices
        collection = self.review.collection
        found = collection.labels
        (height, width, channels) = (*collection.x.shape[1:], 1, 1)[:3]
        aims = {f"to predict {name}": setting(targets=[name], normal=None) for name in found.columns or found.targets}
        first = next(iter(found.targets.values()))
        classes = np.unique(first[found.labelled]).astype(str).tolist()[:20] if first.dtype.kind != "f" else []
        aims |= {
            f"to spot what is not {name}": setting(normal=name, pretrained=False) for name in classes or ["normal"]
        }
        self._fill(
            "Learn",
            aims,
            f"to predict {choices.targets[0]}" if choices.normal is None else f"to spot what is not {choices.normal}",
        )
        can_resize = self.review.noun == "picture" and collection.x.dtype == np.uint8
        sizes = (
            sorted({(height, width), *((side, side) for side in (28, 32, 48, 64, 96, 128, 160, 168, 224))}) * can_resize
        )
        self._fill("Size", {"{} × {}".format(*size): setting(size=size) for size in sizes}, f"{height} × {width}")
        colours = (
            {"grey": setting(colour=False), "colour": setting(colour=True)} if collection.names is not None else {}
        )
        self._fill("Colour", colours, "colour" if channels == 3 else "grey")

    def _show_pages(self) -> None:
        collection = self.review.collection
        summary = self.review.summary()
        found = collection.labels
        rows = np.random.default_rng(0).permutation(len(collection.x))
        first = next(iter(found.targets.values()))
        are_pictures = self.review.noun == "picture"
        self.gallery.pictures = collection.x
        self.gallery.show_examples(
            rows[: len(rows) * are_pictures],
            lambda place: (str(first[rows[place]]) if found.labelled[rows[place]] else "no label", False),
            "These are numbers, and not pictures.",
        )
        counts = [
            (one["name"], *pair)
            for one in summary["columns"]
            for pair in zip(one.get("values", ()), one.get("counts", ()), strict=True)
        ]
        self.classes.show_rows(
            ["Target", "Class", "Count"],
            [[Cell(target), Cell(name), Cell(f"{count:,}")] for target, name, count in counts],
        )
        masks = () if self.review.choices.keep_masks else collection.masks
        skipped = [*collection.skipped, *((name, "it is the mask of another picture") for name in masks)]
        self.skipped.show_cells(
            ["File", "Why it was skipped"], len(skipped), lambda line, place: Cell(skipped[line][place])
        )
        self.switch.buttons["Skipped files"].setText(f"Skipped files ({len(skipped):,})")
