"""Updating a project with new rows. That makes a second project, and the first is not changed."""

import datetime
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from neurowire import waiting
from neurowire.data.choices import Choices
from neurowire.data.series.history import judged_over
from neurowire.errors import DataError, SettingError, reading
from neurowire.evaluation.assessment import Assessment
from neurowire.evaluation.monitoring.head_to_head import HeadToHead
from neurowire.project.file.sources import DataSource
from neurowire.project.linear import adopting
from neurowire.project.monitoring import final_model, new_data
from neurowire.project.monitoring.history import PastUpdate
from neurowire.project.monitoring.known_rows import TEST, TRAINING, VALIDATION
from neurowire.project.monitoring.matching import NEW
from neurowire.project.monitoring.new_data import NewData
from neurowire.project.monitoring.roles import Monitored
from neurowire.project.monitoring.sharing_out import OldParts, SharedOut, shared_out
from neurowire.training.loop import Trainer
from neurowire.wording import counted

Updated = TypeVar("Updated", bound=Monitored)
_NO_COMPARISON = "The two models cannot be compared, because there are no test rows that neither has learned from."


@dataclass(frozen=True, eq=False)
class Update(Generic[Updated]):
    project: Updated  # with the new model. It has not been saved
    entry: PastUpdate
    comparisons: dict[str, HeadToHead]  # for each target
    remarks: list[str]

    @property
    def verdict(self) -> str:
        """ "better", "worse" or "unclear". With several targets, it is worse if any is."""
        each = {one.verdict for one in self.comparisons.values()}
        return next((verdict for verdict in ("worse", "better") if verdict in each), "unclear")

    def details(self) -> list[str]:
        said = [sentence for one in self.comparisons.values() for sentence in one.details()]
        return [*dict.fromkeys(said), *self.remarks]

    def summary(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "message": self.entry.verdict,
            "new_rows": self.entry.new_rows,
            "new_test_rows": self.entry.new_test_rows,
            "compared_rows": max((len(one.are_new) for one in self.comparisons.values()), default=0),
            "split": {name: len(rows) for name, rows in self.project.require_data("update").split.parts.items()},
            "targets": {name: one.summary() for name, one in self.comparisons.items()},
            "remarks": self.remarks,
        }


def update(old: Updated, file: Path, asked: Choices) -> Update[Updated]:
    source = _source_of(old)
    old.runs.keep()
    with reading(file), waiting.stage(0, 0.2):
        found = new_data.read(old, source, file, asked)
        shares, gone = _shared_out(old, found)
        review = replace(found.review, split=shares.split)
        if found.supplement:
            new = old.from_review(review, source.reference.name, source.file, old)
        else:
            new = old.from_review(review, file.resolve().name, file, old)
    new.file.forget()
    assert new.source
    earlier = source.with_supplement(found.supplement, file) if found.supplement else None
    new.rows.source = new.source.with_supplements_of(earlier)
    with waiting.stage(0.2, 0.95):
        _train_like(old, new)
    with waiting.stage(0.95, 1):
        comparisons = _compared(old, new, found, shares)

    leads = [f'For "{name}": {one.lead}' if len(comparisons) > 1 else one.lead for name, one in comparisons.items()]
    entry = PastUpdate(
        date=datetime.date.today(),
        file=file.resolve().name.encode(errors="replace").decode(),
        noun=review.noun,
        new_rows=int(shares.are_new.sum()),
        new_test_rows=int(shares.are_new[shares.split.test].sum()),
        verdict=" ".join(leads) or _NO_COMPARISON,
    )
    new.record.note_updates((*old.record.updates, entry))
    new.evaluator.take_over_looks(old.evaluator)
    return Update(new, entry, comparisons, _remarks(old, new, found, entry, gone))


def _source_of(project: Monitored) -> DataSource:
    source = project.source
    if not source:
        raise DataError(
            "Only a project that was made from a file of your own can be updated. This one was made from arrays or "
            "from built-in data, or has no data yet."
        )
    if source.reference.choices.read_as == "text":
        raise DataError(
            "A network that continues a text cannot be updated, since a text has no rows to tell apart. "
            "To learn from a longer text, start again with it."
        )
    if not project.model.has_learned:
        raise SettingError("An update is compared with the present model, so train that first.")
    project.model.lowered.require_ready()
    return source


def _shared_out(old: Monitored, found: NewData) -> tuple[SharedOut, int]:
    """It also counts the old rows that are no longer there."""
    known = found.known
    examples = found.as_it_was_read
    keys = known.keys_of(old.model.preparation, examples, examples.answers)
    match = known.match(keys)
    alike = known.parts_of_look_alikes(keys, match)
    past = OldParts(
        known.parts_for(match),
        known.share_a_subject(keys, TEST) | (alike == TEST),
        known.share_a_subject(keys, TRAINING, VALIDATION) | np.isin(alike, (TRAINING, VALIDATION)),
    )
    data, preparation = found.review.examples()
    labels = next((data.targets[one.name] for one in preparation.targets if one.encodes_as_labels), None)
    shares = shared_out(data, past, labels, found.review.choices)
    if not shares.are_new.any():
        raise DataError(f"it has no new {found.review.noun}s with an answer, so there is nothing to update with.")
    if not len(shares.split.training):
        raise DataError("all of its rows belong with the old test rows, which leaves none to learn from.")
    return shares, 0 if data.timeline else len(known.keys) - int(np.count_nonzero(match.old_rows != NEW))


def _train_like(old: Monitored, new: Monitored) -> None:
    """For as long as the old model trained, however many runs that took, unless it knows when to stop."""
    if adopting.was_adopted(old.model) and _has_the_same_network(old, new):  # its penalty depends on the rows
        baselines = new.evaluator.baselines(new.require_data("update"))
        new.settings = adopting.untrained_copy(new.model, baselines).settings
    epochs = new.settings.epochs
    if not new.settings.patience and old.progress.began and _has_the_same_network(old, new):
        epochs = final_model.epochs_done(old.model, old.progress)

    def watch(trainer: Trainer, _: object) -> None:
        waiting.report(trainer.state.progress.share_done(trainer.batches.rows, epochs))

    new.train(epochs, watch=watch)


def _has_the_same_network(old: Monitored, new: Monitored) -> bool:
    return new.model.network.computes_like(old.model.network)


def _compared(old: Monitored, new: Monitored, found: NewData, shares: SharedOut) -> dict[str, HeadToHead]:
    """Each model reads the rows in its own way, as it would in use."""
    examples = found.as_it_was_read
    rows = shares.fair[examples.usable[shares.fair]]
    if not len(rows):
        return {}
    data = new.require_data("update")
    answers = {name: values[rows] for name, values in data.targets.items()}
    after = Assessment.of(new.model, new.settings, {}, data.x[rows], answers, data, rows)
    answers = {name: values[rows] for name, values in examples.answers.items()}
    horizon = data.timeline.horizon if data.timeline else None
    timeline = judged_over(examples.timeline and examples.timeline.only(rows), horizon)
    before = Assessment.of(old.model, old.settings, {}, examples.x[rows], answers, old.rows.loaded, None, timeline)
    return {
        name: HeadToHead(
            replace(theirs.network, dependence=ours.network.dependence, unusual=ours.network.unusual),
            ours.network,
            shares.are_new[rows],
            data.noun,
        )
        for theirs, (name, ours) in zip(before.results.values(), after.results.items(), strict=False)
    }


def _remarks(old: Monitored, new: Monitored, found: NewData, entry: PastUpdate, gone: int) -> list[str]:
    data = new.require_data("update")
    noun = entry.noun
    said = [f"{entry.file} brought {counted(entry.new_rows, f'new {noun}')}, and {entry.new_test_rows:,} of them test."]
    if data.timeline:
        said.append("A series is tested on its latest steps, so the test has moved on, and earlier steps now train.")
    else:
        said.append(f"The old test {noun}s were kept out of training.")
    said += found.remarks
    if gone:
        said.append(
            f"It lacks {gone:,} of the old {noun}s. If those were changed beyond recognition, they count as new."
        )
    if found.supplement and not new.file.holds_data:
        said.append("The updated project reads its rows from the old data and from this file, so keep them both.")
    if not _has_the_same_network(old, new):
        said.append("The new model has the network that is suggested for these rows, and not the old one’s.")
    if old.record.final:
        said.append(
            "The old model here is the tested one, since its final model has learned from the test rows. "
            "The new model has no final model yet."
        )
    return said
