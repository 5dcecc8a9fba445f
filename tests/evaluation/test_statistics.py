import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, optimize, special, stats
from sklearn import linear_model, metrics

from neurowire.data.targets import target_for
from neurowire.data.targets.events import event_among
from neurowire.evaluation.kinds import figures_of
from neurowire.evaluation.predictions import Predictions
from neurowire.metrics import regression, risks, roc, statistics
from neurowire.metrics.dependence import Dependence

INDEPENDENT = Dependence()


def with_risks(seed, rows, slope=1.0, shift=0.0):
    """Chances, and events whose true log odds are that slope and shift of theirs."""
    random = np.random.default_rng(seed)
    logits = random.normal(-2, 1.2, rows)
    return special.expit(logits), random.random(rows) < special.expit(slope * logits + shift)


def test_the_aucs_standard_error_is_delongs_for_hanley_and_mcneils_ratings():
    """Their table of 109 CT images (1982). Stata's manual gives 0.8932 and 0.0307 for it, under roctab."""
    normal = np.repeat([1, 2, 3, 4, 5], [33, 6, 6, 11, 2])
    abnormal = np.repeat([1, 2, 3, 4, 5], [3, 2, 2, 11, 33])
    contest = np.append(normal, abnormal), np.arange(109) >= 58
    area = roc.area_under_roc(*contest)
    assert area == pytest.approx(0.8932, abs=5e-5)
    assert roc.area_error([contest], INDEPENDENT)[0] == pytest.approx(0.0307, abs=5e-5)
    assert roc.area_interval(area, [contest], INDEPENDENT) == pytest.approx([0.833, 0.953], abs=0.02)


@pytest.mark.parametrize(("events", "others", "distance"), [(5, 200, 0), (40, 760, 1.19), (15, 15, 2), (8, 60, 2.5)])
def test_the_aucs_interval_holds_the_truth(events, others, distance):
    random = np.random.default_rng(0)
    positive = np.arange(events + others) < events
    held = []
    for scores in random.normal(size=(600, len(positive))) + distance * positive:
        low, high = roc.area_interval(roc.area_under_roc(scores, positive), [(scores, positive)], INDEPENDENT)
        held.append(low <= stats.norm.cdf(distance / 2**0.5) <= high)
    assert np.mean(held) >= 0.93


@given(st.integers(0, 1000), st.integers(2, 5))
def test_the_log_loss_and_the_brier_score_are_scikit_learns(seed, classes):
    random = np.random.default_rng(seed)
    said = random.dirichlet(np.ones(classes), 50)
    truth = np.resize(np.arange(classes), 50)
    figures = figures_of(Predictions.of(target_for("label", truth), said, truth))
    assert figures["log_loss"] == pytest.approx(metrics.log_loss(truth, said))
    assert figures["brier"] == pytest.approx(metrics.brier_score_loss(truth, said))


@given(st.integers(0, 1000), st.floats(0.5, 1.5), st.floats(-1, 1))
def test_the_calibration_slope_and_intercept_are_a_logistic_regressions(seed, slope, shift):
    chances, events = with_risks(seed, 500, slope, shift)
    found = risks.calibration(chances, events, INDEPENDENT)
    logits = special.logit(chances)
    theirs = linear_model.LogisticRegression(C=np.inf, tol=1e-10).fit(logits[:, None], events)
    assert found["slope"] == pytest.approx(theirs.coef_.item(), abs=1e-4)
    intercept = optimize.brentq(lambda value: (special.expit(logits + value) - events).sum(), -9, 9)
    assert found["intercept"] == pytest.approx(intercept, abs=1e-6)


def test_the_calibration_slopes_interval_is_the_bootstraps():
    chances, events = with_risks(0, 2000)

    def slope(rows):
        return risks.calibration(chances[rows], events[rows], INDEPENDENT)["slope"]

    theirs = stats.bootstrap([np.arange(2000)], slope, n_resamples=300, method="percentile", rng=0, vectorized=False)
    found = risks.calibration(chances, events, INDEPENDENT)["slope_interval"]
    assert found == pytest.approx(list(theirs.confidence_interval), abs=0.03)


@pytest.mark.parametrize("chances", [np.full(20, 0.3), np.linspace(0.1, 0.9, 20)])
def test_there_is_no_slope_for_constant_chances_or_for_ones_that_part_the_classes(chances):
    assert risks.calibration(chances, np.arange(20) >= 12, INDEPENDENT)["slope"] is None


def test_the_calibration_plot_spreads_out_small_risks():
    random = np.random.default_rng(0)
    chances = random.uniform(0, 0.08, 4000)
    bands = risks.bands(chances, random.random(4000) < chances, INDEPENDENT)
    assert [band.rows for band in bands] == [400] * 10
    assert sum(band.interval[0] <= band.predicted <= band.interval[1] for band in bands) >= 9


def test_the_net_benefit_is_that_of_vickers_and_elkins_example():
    """Of 902 men, 65 were rightly flagged at a threshold of 10% and 225 wrongly (2006)."""
    counts = [65, 22, 225, 590]
    chances = np.repeat([0.5, 0.05, 0.5, 0.05], counts)
    events = np.repeat([True, True, False, False], counts)
    assert risks.net_benefit(chances, events, np.array([0.1])) == pytest.approx([0.0443], abs=5e-5)


@given(st.integers(0, 1000))
def test_the_rank_products_are_spearmans_correlation(seed):
    said, truth = np.random.default_rng(seed).normal(size=(2, 40, 1))
    correlation = regression.rank_products(said, truth).mean() / regression.rank_products(said, said).mean()
    assert correlation == pytest.approx(stats.spearmanr(said, truth).statistic)


def test_rows_that_repeat_a_subject_count_as_that_subject():
    values = np.random.default_rng(0).normal(0.3, 1, 20)
    subjects = Dependence(np.repeat(np.arange(20), 5))
    theirs = stats.ttest_1samp(values, 0)
    assert statistics.paired_t(np.repeat(values, 5), subjects) == pytest.approx(theirs.pvalue, abs=1e-6)
    assert statistics.mean_interval(np.repeat(values, 5), subjects) == pytest.approx(theirs.confidence_interval())


@pytest.mark.parametrize("subjects", [2, 3, 6, 20])
def test_a_shares_interval_holds_the_truth_over_few_subjects(subjects):
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(subjects), 40)
    held = []
    for own in random.beta(0.85 * 9, 0.15 * 9, (600, subjects)):
        low, high = statistics.share_interval(random.random(len(who)) < own[who], Dependence(who))
        held.append(low <= 0.85 <= high)
    assert np.mean(held) >= 0.93


def test_the_error_over_time_is_from_scipys_cosine_transform():
    values = np.random.default_rng(0).normal(size=90)
    error, freedom = Dependence(times=np.arange(90), worth=30).mean_error(values)
    assert freedom == 10
    assert error**2 == pytest.approx(np.square(fft.dct(values, norm="ortho")[1:11]).mean() / 90)


@pytest.mark.parametrize("correlation", [0, 0.5, 0.8, 0.95, 1])
def test_errors_that_follow_each_other_in_time_are_not_taken_for_a_difference(correlation):
    errors = np.random.default_rng(0).normal(size=(300, 600))
    for step in range(1, 300):
        errors[step] += correlation * errors[step - 1]
    times = np.arange(200)
    tested = errors[:200] if correlation == 1 else errors[100:]  # a walk has a mean of 0 only from its start
    p_values = [statistics.paired_t(some, Dependence.in_time(times, some)) for some in tested.T]
    assert np.mean(np.less(p_values, 0.05)) <= 0.075


@pytest.mark.parametrize(
    ("labels", "event"),
    [
        ("0 1", "1"),
        ("No Yes", "Yes"),
        ("False True", "True"),
        ("Died Survived", "Died"),
        ("normal pneumonia", "pneumonia"),
        ("benign malignant", "malignant"),
        ("nonsmoker smoker", "smoker"),
        ("no-recurrence-events recurrence-events", "recurrence-events"),
        ("-1 1", "1"),
        ("cat dog", None),
        ("1 2", None),
        ("F M", None),
    ],
)
def test_the_positive_class_is_the_event_where_the_labels_show_it(labels, event):
    for names in (labels.split(), labels.split()[::-1]):
        place = event_among(names)
        assert (None if place is None else names[place]) == event


def test_the_interval_of_a_skewed_error_holds_the_truth():
    samples = np.random.default_rng(0).lognormal(0, 1.2, (600, 300))
    intervals = np.array([statistics.error_interval(errors) for errors in samples])
    truth = stats.lognorm(1.2).mean()
    assert np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])) >= 0.93
