import numpy as np

import neurowire as nw
from neurowire.training.callbacks.callback import Callback
from neurowire.training.loop import Trainer
from neurowire.training.pipeline import prepared
from neurowire.training.state import TrainingState

X = np.random.default_rng(0).normal(size=(100, 3))


def small_project(**settings):
    """70 rows train, so an epoch is seven steps of ten."""
    project = nw.Project.from_arrays(X, X[:, 0] > 0, [nw.Dense(4)])
    project.settings = project.settings.changed(batch_size=10, **settings)
    return project


def trainer_of_a_copy(project, *callbacks):
    state = TrainingState.afresh(project.model.restarted())
    data = project.data
    return Trainer(state, prepared(data.x, data.targets, state.model), data.split, callbacks)


class Diary(Callback):
    def __init__(self):
        self.entries = []

    def on_run_begin(self, state):
        self.entries.append("begin")

    def on_last_step(self, state):
        self.entries.append(f"last step is {state.progress.steps}")

    def on_epoch_end(self, state, epoch):
        self.entries.append(f"epoch {epoch.number} checked at {epoch.check.point[0]:g}")

    def on_run_end(self, state):
        self.entries.append("end")


class StopAfterTwo(Callback):
    def on_epoch_end(self, state, epoch):
        if epoch.number == 2:
            state.stop()


class EveryStep(Callback):
    def __init__(self):
        self.steps = []

    def on_slice_begin(self, state):
        return 1

    def on_slice_end(self, state, losses):
        self.steps.append(state.progress.steps)


def test_a_callback_hears_of_each_moment_of_a_run_in_order():
    diary = Diary()
    trainer_of_a_copy(small_project(epochs=2), diary).train_through()
    assert diary.entries == ["begin", "epoch 1 checked at 70", "last step is 14", "epoch 2 checked at 140", "end"]


def test_a_callback_can_stop_the_run_and_the_others_hear_that_it_ended():
    diary = Diary()
    trainer = trainer_of_a_copy(small_project(epochs=9), StopAfterTwo(), diary)
    trainer.train_through()
    assert trainer.state.progress.steps == 14
    assert diary.entries[-1] == "end"


def test_a_callback_that_shortens_the_slices_sees_every_step_and_changes_no_weight():
    project = small_project(epochs=3)
    every_step = EveryStep()
    trainer = trainer_of_a_copy(project, every_step)
    trainer.train_through()
    project.train()
    assert every_step.steps == list(range(1, 22))
    np.testing.assert_array_equal(trainer.state.model.weights.vector, project.model.weights.vector)


def test_several_states_trained_in_turn_each_end_as_one_trained_alone():
    project = small_project(epochs=30, patience=2, learning_rate=0.3)
    trainers = [trainer_of_a_copy(project) for _ in range(3)]
    for trainer in trainers:
        trainer.begin()
    while any(trainer.has_work for trainer in trainers):
        for steps, trainer in enumerate(trainers, 1):
            if trainer.has_work:
                trainer.advance(steps)
    project.train()
    assert project.progress.epoch < 30
    for trainer in trainers:
        np.testing.assert_array_equal(trainer.state.model.weights.vector, project.model.weights.vector)
