import numpy as np
import pytest
from follow_ups import trial
from tables import found, reviewed, write

import neurowire as nw

ROWS = trial(200)
ASKED = {"target": "died", "duration": "days"}


def with_status(name, censored, happened):
    others = {key: values for key, values in ROWS.items() if key != "died"}
    return others | {name: np.where(ROWS["died"], happened, censored)}


def test_the_data_check_offers_it_with_a_round_horizon_that_many_rows_reach():
    review = reviewed(ROWS, target="died")
    offer = found(review, "follow-up")["days"]
    choices = reviewed(ROWS, **ASKED).choices
    assert offer.fixes["Predict the risk over time"](review.choices).duration == "days"
    assert '--duration "days"' in offer.option
    assert choices.inputs == ["dose", "noise"]
    assert choices.event_horizon == 365
    assert np.mean(ROWS["days"] >= 365) > 0.25 > np.mean(ROWS["days"] >= 730)


@pytest.mark.parametrize(
    ("name", "censored", "happened", "is_asked"),
    [
        ("status", "0", "1", False),
        ("status", "Alive", "Dead", False),
        ("status", "censored", "relapse", False),
        ("status", "FALSE", "TRUE", False),
        ("os_status", "0:LIVING", "1:DECEASED", False),
        ("status", "1", "2", True),
        ("censored", "1", "0", True),
        ("alive", "yes", "no", True),
        ("cens", "0", "1", True),
        ("CNSR", "1", "0", True),
        ("event_free", "yes", "no", True),
        ("status", "Survivor", "Non-survivor", True),
    ],
)
def test_statuses_are_read_as_people_write_them(name, censored, happened, is_asked):
    review = reviewed(with_status(name, censored, happened), target=name, duration="days")
    assert review.choices.event == (happened,)
    assert not review.blocker
    assert (name in found(review, "follow-up")) == is_asked


@pytest.mark.parametrize(
    "status", [("status", "A", "B"), ("status", "2", "1"), ("censored", "0", "1"), ("still enrolled", "1", "0")]
)
def test_a_status_in_doubt_must_be_settled(status):
    name, _, happened = status
    review = reviewed(with_status(*status), target=name, duration="days")
    assert "Which means that the event happened?" in review.blocker.message
    assert review.blocker.fixes[f'"{happened}" is the event'](review.choices).event == (happened,)
    assert not reviewed(with_status(*status), target=name, duration="days", event=happened).blocker


def test_of_three_statuses_the_user_chooses_and_is_told_what_becomes_of_the_others():
    rows = ROWS | {"died": ROWS["died"] * (1 + (ROWS["noise"] > 0))}
    assert "Which means" in reviewed(rows, **ASKED).blocker.message
    for chosen in ([2], [1, 2]):
        review = reviewed(rows, **ASKED, event=chosen)
        assert review.examples()[0].targets["died"][:, 1].tolist() == np.isin(rows["died"], chosen).tolist()
        assert ("died" in found(review, "follow-up")) == (len(chosen) == 1)


def test_rows_with_a_missing_or_negative_time_are_set_aside_and_a_time_of_0_is_kept():
    review = reviewed(ROWS | {"days": ["", -4, 0, *ROWS["days"][3:]]}, **ASKED)
    assert review.examples()[0].unlabelled.tolist() == [0, 1]
    assert any("is missing in 1 row and is below 0 in 1 row" in one.message for one in review.findings)


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ({}, {"horizon": 5000}, "past the end of the follow-up"),
        ({}, {"horizon": 0.5}, "No event happens by the horizon"),
        ({"days": ["2020-01-05", "2021-03-04"] * 100}, {}, "must be numbers"),
        ({"died": [1] * 200}, {}, "predict the time as a number"),
        ({"died": ROWS["noise"]}, {}, "must say whether the event happened"),
    ],
)
def test_what_cannot_be_learned_is_refused(changes, options, words):
    assert words in reviewed(ROWS | changes, **ASKED, **options).blocker.message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"use": "days"}, "cannot also be an input"),
        ({"time": "days"}, "cannot be split by it"),
        ({"target": ["died", "dose"]}, "needs one target"),
        ({"read_as": "series"}, "cannot be read as series"),
        ({"horizon": -1}, "horizon cannot be -1"),
        ({"duration": None, "event": 1}, "Give the column of times"),
    ],
)
def test_options_that_contradict_it_are_refused(options, words):
    with pytest.raises(nw.DataError, match=words):
        reviewed(ROWS, **ASKED | options)


def test_the_task_and_the_form_name_the_event(tmp_path):
    file = write(tmp_path / "trial.csv", with_status("status", "Alive", "Dead"))
    project = nw.Project.from_data(file, "status", duration="days")
    project.export(tmp_path / "form.html", "html")
    assert "is Dead by 365 days from 2 values" in (tmp_path / "form.html").read_text("utf-8")
    assert '"status" is Dead' in project.model.preparation.targets[0].task_words


def test_the_follow_up_in_other_units_is_not_an_input():
    assert reviewed(ROWS | {"months": (ROWS["days"] / 30).round(1)}, **ASKED).choices.inputs == ["dose", "noise"]
