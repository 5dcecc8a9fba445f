from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import CASES, case, same_weights, small_project

import neurowire as nw
from neurowire import waiting
from neurowire.engine import cuts, parts, tape

RANDOM = np.random.default_rng(0)


@pytest.fixture
def use_threads(monkeypatch):
    """Real threads, however few cores there are, which share even the smallest instructions."""
    monkeypatch.setattr(cuts, "WORTH_SHARING", 0)
    monkeypatch.setattr(parts, "WORTH_A_PART", 1)
    monkeypatch.setattr(tape, "WORTH_A_THREAD", 1)
    with ThreadPoolExecutor(15) as helpers:
        monkeypatch.setattr(tape, "_helpers", helpers)
        yield lambda count: monkeypatch.setattr(tape, "THREADS", count)


def count_tasks(project, batch):
    return sum(len(piece) for phase in project.trainer.pipeline.step(batch, 1).tape.tasks for piece in phase)


def test_a_seed_gives_the_same_weights_and_predictions_on_any_number_of_threads(use_threads):
    x = RANDOM.integers(0, 256, (40, 12, 12, 3), np.uint8)
    hidden = [nw.Conv2D(16), nw.Residual(16), nw.MaxPool2D(), nw.Dense(70), nw.Dropout(0.3)]
    projects = []
    chances = []
    tasks = []
    for threads in (1, 2, 3, 8, 16):
        use_threads(threads)
        project = nw.Project.from_arrays(x, np.arange(40) % 3, hidden, validation=0, test=0)
        project.train(2, batch_size=20, shift=0.1)
        projects.append(project)
        chances.append(project.predict(x)["probability_label_0"])
        tasks.append(count_tasks(project, 20))
    assert tasks[0] < tasks[2] < tasks[3] < tasks[4]
    assert all(same_weights(projects[0], other) for other in projects)
    assert all(np.array_equal(chances[0], other) for other in chances)


@pytest.mark.parametrize("name", CASES)
def test_dividing_any_layers_instructions_changes_no_digit(name, use_threads):
    projects = []
    for threads in (1, 3):
        use_threads(threads)
        projects.append(case(name)[0])
        projects[-1].train(1, batch_size=23)
    assert same_weights(*projects)


def test_a_wide_network_shares_its_update_at_a_batch_of_one_and_changes_no_digit(monkeypatch):
    x = RANDOM.standard_normal((30, 600), np.float32)
    projects = []
    with ThreadPoolExecutor(2) as helpers:
        monkeypatch.setattr(tape, "_helpers", helpers)
        for threads in (1, 3):
            monkeypatch.setattr(tape, "THREADS", threads)
            project = nw.Project.from_arrays(x, np.arange(30) % 3, [nw.Dense(400)], validation=0, test=0)
            project.train(10, batch_size=1)  # long enough to be timed both with helpers and alone
            assert project.trainer.pipeline.step(1, 1).tape.threads == threads
            projects.append(project)
    assert same_weights(*projects)


def test_an_ensemble_and_its_folds_give_the_same_side_by_side_as_in_turn(use_threads):
    results = []
    for threads in (1, 3):
        use_threads(threads)
        project = small_project()
        project.train(2, members=2)
        results.append(project.cross_validate(3))
    assert results[0] == results[1]


def test_folds_that_train_side_by_side_can_be_cancelled(use_threads):
    def cancel_once_begun(share):
        if share > 0:
            raise waiting.Cancelled

    use_threads(3)
    project = small_project()
    project.settings = project.settings.changed(epochs=100_000)
    with pytest.raises(waiting.Cancelled), waiting.listening(cancel_once_begun):
        project.cross_validate(3)
