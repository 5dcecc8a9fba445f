"""Checking and splitting a collection of pictures or arrays."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data import likeness
from neurowire.data.choices import Choices, plain
from neurowire.data.dataset import Dataset
from neurowire.data.findings import Finding, refusal, setting
from neurowire.data.kinds import fit_arrays
from neurowire.data.pictures import copies, own_split
from neurowire.data.pictures.brightness import Brightness
from neurowire.data.pictures.collection import Collection
from neurowire.data.pictures.other_formats import OTHER_FORMATS
from neurowire.data.pictures.pretraining import refusal_of_pretraining, with_a_word_on_pretraining
from neurowire.data.pictures.subjects import FEWEST_SUBJECTS
from neurowire.data.preparation import Preparation
from neurowire.data.review import FEWEST, Review, of_the_size, rare_classes
from neurowire.data.splits import Split
from neurowire.data.targets import unnamed_classes
from neurowire.wording import counted, listed, shape_text


@dataclass(frozen=True, eq=False)
class CollectionReview(Review):
    collection: Collection
    groups: Array | None = None
    other_brightness: Brightness | None = None  # that the training pictures call for, if they were read on another

    @property
    def noun(self) -> str:
        return noun_for(self.collection.x)

    @property
    def digest(self) -> str:
        return self.collection.digest

    def examples(self) -> tuple[Dataset, Preparation]:
        assert self.split
        data = dataset(self.collection, self.choices, self.split, self.groups)
        if not data.rebuilds:
            targets = {name: _pooled(self.collection, name, self.choices, self.groups) for name in data.targets}
            data = replace(data, targets=targets)
        preparation = fit_arrays(data)
        given = {"stretches": self.collection.names is not None, "channels_first": self.collection.channels_first}
        return data, preparation.model_copy(
            update={name: given[name] for name in given.keys() & type(preparation).model_fields}
        )

    def how_it_was_read(self) -> str:
        x = self.collection.x
        found = self.collection.labels
        kind = f"{'colour' if x.shape[3:] == (3,) else 'grey'} picture" if self.noun == "picture" else self.noun
        shape = x.shape[1:3] if self.noun == "picture" else x.shape[1:]
        return f"{counted(len(x), kind)}, as {shape_text(shape)}" + (
            f", labelled by {found.origin}" if found.origin != "arrays" else ""
        )

    def what_it_predicts(self) -> list[str]:
        found = self.collection.labels
        if self.choices.normal is not None:
            return [f'how unlike "{self.choices.normal}" each one is']
        targets = {name: _pooled(self.collection, name, self.choices, self.groups) for name in found.targets}
        return [
            f'"{name}" as '
            + (
                "a number"
                if values.dtype.kind == "f"
                else f"one of {counted(len(np.unique(values[found.labelled])), 'class')}"
            )
            for name, values in targets.items()
        ]

    def summary(self) -> dict[str, Any]:
        found = self.collection.labels
        columns = []
        for name, values in found.targets.items():
            given = values[found.labelled]
            column = {"name": name, "role": "target", "missing": len(values) - len(given)}
            if values.dtype.kind == "f":
                columns.append(column | {"kind": "number", "mean": float(given.mean()) if len(given) else None})
            else:
                classes, counts = np.unique(given, return_counts=True)
                columns.append(
                    column | {"kind": "category", "values": classes.astype(str).tolist(), "counts": counts.tolist()}
                )
        skipped = [{"file": name, "why": why} for name, why in self.collection.skipped]
        return {
            "rows": len(self.collection.x),
            "shape": self.collection.x.shape[1:],
            "columns": columns,
            "skipped": skipped,
        } | super().summary()


def noun_for(x: Array) -> str:
    return "picture" if x.ndim == 4 or (x.ndim == 3 and x.dtype == np.uint8) else "sequence" if x.ndim == 3 else "row"


def review(collection: Collection, asked: Choices) -> CollectionReview:
    x = collection.x
    found = collection.labels
    noun = noun_for(collection.x)
    choices = asked.changed(
        read_as=None, targets=tuple(found.targets), duplicates_together=asked.duplicates_together is not False
    )
    if collection.names is not None:
        choices = choices.changed(
            size=x.shape[1:3],
            colour=x.shape[3] == 3,
            labels_in=found.origin if found.origin in ("folders", "names") else "a table",
            picture_rules=collection.rules,
        )
    if collection.brightness:
        choices = choices.changed(brightness=collection.brightness, depth=None)
    findings = list(found.remarks)
    findings += _of_files(collection, choices)
    if refusals := list(_refusals(collection, choices)):
        codes = {one.code for one in refusals}
        return CollectionReview(
            choices, [*refusals, *(one for one in findings if one.code not in codes)], None, collection
        )
    originals = copies.originals(x)
    groups = _groups(collection, choices, originals)
    split, dropped = _split(collection, choices, groups)
    shared = own_split.count_shared_subjects(found, choices)
    is_redrawn = shared > 0 and dropped > len(split.training)
    if is_redrawn:
        unsplit = replace(found, parts=np.full(len(x), -1))
        split, dropped = _split(replace(collection, labels=unsplit), choices, groups)
    else:
        findings += own_split.findings(found, choices, noun)
    if shared:
        findings.append(own_split.of_shared_subjects(shared, dropped, is_redrawn, noun))
    findings += _of_groups(collection, choices, originals, dropped)
    other_brightness = None
    if collection.brightness:
        fitted = Brightness.fit([collection.levels[row] for row in split.training])
        if fitted.gives_the_same_bytes_as(collection.brightness):
            choices = choices.changed(brightness=fitted)
        else:
            other_brightness = fitted
        findings += _of_brightness(collection, choices)
    for name, values in found.targets.items():
        if values.dtype.kind != "f" and choices.normal is None:
            findings += _of_classes(collection, name, choices, groups)
            if len(np.unique(values[split.training])) < 2:
                findings.insert(
                    0, refusal(f'"{name}" is the same in every training {noun}, so there is nothing to learn.', name)
                )
    findings += of_the_size(
        len(x) if choices.normal is not None else int(found.labelled.sum()),
        int((~found.labelled).sum()) * (choices.normal is None),
        choices,
        noun,
    )
    findings = with_a_word_on_pretraining(findings, x, choices)
    return CollectionReview(choices, findings, split, collection, groups, other_brightness)


def _pooled(collection: Collection, name: str, choices: Choices, groups: Array | None) -> Array:
    """A target's answers. A table's classes may be too rare to name, but folders were named to be the answers."""
    values = collection.labels.targets[name]
    if choices.keep_rare or choices.labels_in != "a table" or values.dtype.kind == "f":
        return values
    labels, places = np.unique(values.astype(str), return_inverse=True)
    is_labelled = collection.labels.labelled
    if not unnamed_classes.may_be_among(labels[np.unique(places[is_labelled])].tolist()):
        return values
    subjects = None if groups is None else np.unique(groups, return_inverse=True)[1]
    unnamed = unnamed_classes.find(np.where(is_labelled, places, np.nan), subjects, len(labels))
    return np.where(unnamed, unnamed_classes.ANOTHER, labels)[places] if unnamed.any() else values


def _of_classes(collection: Collection, name: str, choices: Choices, groups: Array | None) -> Iterator[Finding]:
    found = collection.labels
    given = found.targets[name][found.labelled]
    is_named = _pooled(collection, name, choices, groups)[found.labelled].astype(str) == given.astype(str)
    classes, counts = np.unique(given[is_named], return_counts=True)
    if not is_named.all():
        yield unnamed_classes.finding(name, len(np.unique(given[~is_named])), len(classes))
    if len(classes):
        _, finding = rare_classes(name, classes.astype(str).tolist(), counts, choices, noun_for(collection.x))
        yield from filter(None, [finding])


def _of_files(collection: Collection, choices: Choices) -> Iterator[Finding]:
    """Pictures of a kind that is not read are a loss, so each such kind has a finding of its own."""
    refusals = {one.refusal for one in OTHER_FORMATS}
    kinds = defaultdict(list)
    for name, why in collection.skipped:
        kinds[why if f"{why}." in refusals else ""].append(f"{name}: {why}")
    for refused, files in kinds.items():
        told = f"{counted(len(files), 'file')} {'is' if len(files) == 1 else 'are'} skipped"
        yield Finding(
            "skipped-files", None, f"{told}, such as {files[0]}.", is_handled=not refused, discreet=f"{told}."
        )
    if masks := collection.masks:
        told = f"{counted(len(masks), 'file')} {'is a mask' if len(masks) == 1 else 'are masks'} of other pictures"
        if choices.keep_masks:
            done = "As you asked, masks are used as pictures."
            fixes = {"Leave the masks out": setting(keep_masks=False)}
        else:
            done = "A mask only marks a region, so masks are left out."
            fixes = {"Use them as pictures": setting(keep_masks=True)}
        option = "" if choices.keep_masks else "--keep-masks uses them as pictures"
        message = f"{told}, such as {masks[0]}. {done}"
        yield Finding("masks", None, message, fixes, option, is_handled=True, discreet=f"{told}. {done}")
    if collection.labels.origin == "names":
        fixes = {"Do not use the names": setting(labels_in=None, normal=None)}
        yield Finding("labels-in-names", None, "Each picture’s class is the start of its name.", fixes, is_handled=True)


def _of_brightness(collection: Collection, choices: Choices) -> Iterator[Finding]:
    brightness = choices.brightness
    names = collection.names
    assert brightness
    assert names
    if words := brightness.describe():
        if brightness.has_bytes:
            words += " The 8-bit pictures stay as they are, so check that the two kinds look alike."
        yield Finding("brightness", None, words, is_handled=not brightness.has_bytes)
    if notes := collection.notes(brightness):
        told = f"{counted(len(notes), 'picture')} {'is' if len(notes) == 1 else 'are'} on another brightness scale"
        row, note = next(iter(notes.items()))
        yield Finding("other-brightness", None, f"{told}, such as {names[row]}: {note}.", discreet=f"{told}.")


def _unusual(collection: Collection, choices: Choices) -> Array:
    found = collection.labels
    classes, places = np.unique(next(iter(found.targets.values())).astype(str), return_inverse=True)
    return np.asarray(
        found.labelled & np.array([plain(name) != plain(choices.normal or "") for name in classes])[places]
    )


def _refusals(collection: Collection, choices: Choices) -> Iterator[Finding]:
    found = collection.labels
    noun = noun_for(collection.x)
    first = np.unique(next(iter(found.targets.values()))[found.labelled]).astype(str).tolist()
    yield from filter(None, [refusal_of_pretraining(collection.x, choices)])
    if choices.normal is not None:
        if (count := int((~_unusual(collection, choices)).sum())) < FEWEST:
            yield refusal(
                f'It has {counted(count, noun)} of "{choices.normal}", and needs at least {FEWEST}. Its classes are: '
                f"{listed(first, 20)}."
            )
    elif len(first) < 2:
        how = (
            "Put some of each class in a folder of its own, or add a table of labels"
            if collection.names
            else "Its answers belong in an array called y"
        )
        fixes = {"Learn what is normal": setting(normal=next(iter(first), "normal"))}
        if offer := next((remark for remark in found.remarks if remark.code == "labels-in-names"), None):
            yield replace(
                offer,
                message=f"Its folders give no classes. {offer.message}",
                fixes={**offer.fixes, **fixes},
                blocks=True,
            )
            return
        yield refusal(
            (
                f"It has {'only one class' if first else 'no labels'}. {how}. Or it can learn what is normal, to "
                f"spot what is not."
            ),
            fixes=fixes,
            option=f'--normal "{next(iter(first), "normal")}"',
        )
    elif (count := int(found.labelled.sum())) < FEWEST:
        yield refusal(f"It has {counted(count, noun)} with a label, and needs at least {FEWEST}.")


def _are_copies(x: Array, originals: Array) -> bool:
    """Rather than the natural repeats of a few patterns."""
    patterns = len(np.unique(originals))
    some_inputs = list(x.reshape(len(x), -1).T[:: x[0].size // 64 + 1])
    return patterns >= len(x) / 2 or likeness.are_true_copies(some_inputs, patterns)


def _groups(collection: Collection, choices: Choices, originals: Array) -> Array | None:
    rows = np.arange(len(originals))
    subjects = collection.labels.subjects
    links = [originals] if choices.duplicates_together and _are_copies(collection.x, originals) else []
    if subjects is not None and choices.group != "" and len(np.unique(subjects)) >= FEWEST_SUBJECTS:
        links.append(copies.firsts_of(subjects))
    groups = likeness.joined(len(rows), np.tile(rows, len(links)), np.concatenate([rows[:0], *links]))
    return groups if (groups != rows).any() else None


def _split(collection: Collection, choices: Choices, groups: Array | None) -> tuple[Split, int]:
    split, dropped = own_split.split(collection.labels, choices, groups)
    if choices.normal is not None:
        split = replace(split, training=split.training[~_unusual(collection, choices)[split.training]])
    return split, dropped


def _of_groups(collection: Collection, choices: Choices, originals: Array, dropped: int) -> Iterator[Finding]:
    noun = noun_for(collection.x)
    subjects = collection.labels.subjects
    left = f" {dropped:,} on both sides of the data’s own split are left out of training." if dropped else ""
    if len(later := np.flatnonzero(originals != np.arange(len(originals)))):
        told = f"{counted(len(later), noun)} {'is a copy of another' if len(later) == 1 else 'are copies of others'}."
        pair = f" One is {names[later[0]]}, of {names[originals[later[0]]]}." if (names := collection.names) else ""
        together = bool(choices.duplicates_together) and _are_copies(collection.x, originals)
        how = (
            f" Copies stay on one side of the split.{left}" if together else " Some will be on both sides of the split."
        )
        fixes = {
            "Split them freely" if choices.duplicates_together else "Keep copies on one side": setting(
                duplicates_together=not choices.duplicates_together
            )
        }
        yield Finding("duplicate-rows", None, told + pair + how, fixes, is_handled=together, discreet=told + how)
    if subjects is not None and (count := len(np.unique(subjects[subjects != ""]))) < np.count_nonzero(subjects != ""):
        told = f"The {noun}s are of {counted(count, 'subject')}."
        is_kept = choices.group != ""
        if len(np.unique(subjects)) < FEWEST_SUBJECTS:
            how = " That is too few to keep apart, so the score says little about anyone else."
            yield Finding("repeated-subjects", None, told + how)
            return
        how = (
            f" Each one’s stay on one side of the split.{left}"
            if is_kept
            else " With one on both sides of the split, the score will look better than it is."
        )
        fixes = {"Split them freely": setting(group="")} if is_kept else {"Keep each on one side": setting(group=None)}
        yield Finding(
            "repeated-subjects", None, told + how, fixes, ('--group "" splits them freely' if is_kept else ""), is_kept
        )


def dataset(collection: Collection, choices: Choices, split: Split, groups: Array | None) -> Dataset:
    x = collection.x
    found = collection.labels
    names = collection.names
    data = Dataset(
        x,
        found.targets,
        split,
        noun=noun_for(x),
        unlabelled=np.flatnonzero(~found.labelled),
        groups=groups,
        raw=collection,
        names=names,
        identities=lambda rows: [collection.key(row) for row in rows.tolist()],
    )
    return data if choices.normal is None else data.rebuilding(_unusual(collection, choices))


def reloaded(collection: Collection, choices: Choices, split: Split) -> Dataset:
    return dataset(collection, choices, split, _groups(collection, choices, copies.originals(collection.x)))
