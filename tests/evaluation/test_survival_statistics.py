"""The figures that are written out here are those that lifelines 0.30 gave for the same rows."""

import numpy as np
import pytest
from follow_ups import concordance_by_pairs, kaplan_meier_by_hand, trial
from hypothesis import given, settings
from hypothesis import strategies as st

from neurowire.data.targets import TimeToEvent
from neurowire.evaluation.comparison import Result
from neurowire.evaluation.kinds import figures_of
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.survival import charts
from neurowire.metrics import survival
from neurowire.metrics.concordance import count_pairs
from neurowire.metrics.event_risks import CONCORDANCE

TARGET = TimeToEvent(name="died", duration="days", horizon=365, events=("1",), censorings=("0",))
ROWS = trial(400)
DAYS = ROWS["days"]
DIED = ROWS["died"] == 1


def predictions(times, events, risks):
    return Predictions.of(TARGET, np.asarray(risks, float)[:, None], np.column_stack([times, events]))


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(0, 9)), min_size=1, max_size=25))
def test_concordance_is_what_counting_every_pair_gives_whatever_is_tied(rows):
    times, events, risks = map(np.array, zip(*rows, strict=True))
    assert count_pairs(times, events, risks).concordance == pytest.approx(concordance_by_pairs(times, events, risks))


def test_concordance_with_many_ties_is_lifelines():
    assert count_pairs(DAYS // 100, DIED, ROWS["dose"].round()).concordance == pytest.approx(0.7124603119823302)


def test_the_interval_rests_on_leaving_out_each_row_in_turn():
    times, events, risks = DAYS[:30], DIED[:30], ROWS["dose"][:30]
    without = [concordance_by_pairs(*(np.delete(one, row) for one in (times, events, risks))) for row in range(30)]
    assert count_pairs(times, events, risks).left_out().std() == pytest.approx(29 * np.std(without))


def test_copies_of_one_subject_do_not_narrow_the_interval():
    once = predictions(DAYS[:80], DIED[:80], ROWS["dose"][:80])
    copied = once.only(np.arange(80).repeat(4)).among(np.arange(80).repeat(4), None)
    assert np.ptp(CONCORDANCE.interval(copied)) == pytest.approx(np.ptp(CONCORDANCE.interval(once)), rel=0.1)


def test_kaplan_meier_and_the_risk_by_the_horizon_are_lifelines():
    assert survival.kaplan_meier(DAYS, DIED).at(700) == pytest.approx(kaplan_meier_by_hand(DAYS, DIED, 700))
    calibration = figures_of(predictions(DAYS, DIED, np.full(400, 0.4)))["calibration"]
    assert calibration["observed"] == pytest.approx(0.5222229531370635)
    assert calibration["observed_interval"] == pytest.approx([0.4714, 0.5750], abs=0.003)


def test_coxs_regression_is_lifelines():
    fit = survival.cox(np.column_stack([ROWS["dose"], ROWS["noise"]]), DAYS + np.arange(400) / 1000, DIED)
    assert fit.weights == pytest.approx([0.97352583, -0.04079734], abs=1e-4)
    assert np.diag(np.linalg.inv(fit.information)) ** 0.5 == pytest.approx([0.07596146, 0.05897627], abs=1e-5)


def test_in_the_brier_score_those_who_stay_stand_for_one_who_left():
    said = predictions([50, 100, 200, 400, 365], [1, 0, 1, 1, 0], [0.9, 0.5, 0.6, 0.2, 0.3])
    assert figures_of(said)["brier"] == pytest.approx((0.1**2 + (0.4**2 + 0.2**2 + 0.3**2) * 4 / 3) / 5)


def test_rows_that_all_leave_before_the_horizon_cannot_show_the_risk_by_then():
    said = predictions([50, 100, 200], [1, 1, 0], [0.9, 0.5, 0.6])
    figures = figures_of(said)
    assert figures["concordance"] == pytest.approx(2 / 3)
    assert figures["brier"] is figures["calibration"]["observed"] is charts.calibration(said) is None


@pytest.mark.parametrize("share_of_events", [0.06, 0.6])
def test_risks_that_are_noise_are_rarely_said_to_have_learned(share_of_events):
    random = np.random.default_rng(0)
    learned = 0
    for _ in range(200):
        said = predictions(random.integers(1, 700, 100), random.random(100) < share_of_events, random.random(100))
        learned += Result(said, {"constant": np.full((100, 1), 0.5)}).comparison()["learned"]
    assert learned <= 10


def test_curves_for_a_report_step_at_no_rows_own_time():
    target = TARGET.with_baseline(np.column_stack([DAYS, DIED]), np.zeros(400))
    said = Predictions.of(target, ROWS["dose"][:, None], np.column_stack([DAYS + 0.123, DIED]))
    for line in charts.group_curves(said, may_show_rows=False).series:
        assert not np.isin(line.x, DAYS + 0.123).any()
