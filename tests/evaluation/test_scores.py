import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from neurowire.data.targets import target_for
from neurowire.evaluation import risk_charts, scores
from neurowire.evaluation.kinds import figures_of
from neurowire.evaluation.predictions import Predictions
from neurowire.explain.mosaics import Mosaic, WeightMap
from neurowire.metrics import statistics


def guessed(seed, rows, chances, cut=None):
    """`chances` are of each class being the truth. Probabilities have few values, so there are many ties."""
    random = np.random.default_rng(seed)
    truth, weights = random.choice(len(chances), rows, p=chances), random.integers(1, 6, (rows, len(chances)))
    weights[np.arange(rows), truth] += 1
    target = target_for("label", np.arange(len(chances)))
    return Predictions(target, np.arange(rows), truth, weights / weights.sum(axis=1, keepdims=True), cut)


def wilson(hits):
    return (
        pytest.approx(list(stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")))
        if len(hits)
        else None
    )


def same(ours, theirs):
    return np.allclose(np.array(ours, float), theirs, equal_nan=True)


COMMON_RARE_ABSENT_SINGLE = [(0.5, 0.5), (0.97, 0.03), (1, 0), (0, 1), (0.3, 0.3, 0.4), (0.9, 0.08, 0.02, 0), (0, 1, 0)]


@given(st.integers(0, 1000), st.integers(1, 80), st.sampled_from(COMMON_RARE_ABSENT_SINGLE))
def test_scores_of_classes_agree_with_scikit_learn_and_scipy(seed, rows, chances):
    said = guessed(seed, rows, chances)
    result, truth, guesses, labels = figures_of(said), said.truth, said.said.argmax(axis=1), range(len(chances))
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(truth, guesses))
    assert result["interval"] == wilson(guesses == truth)
    assert result["confusion"] == metrics.confusion_matrix(truth, guesses, labels=labels).tolist()
    precision, recall, _, support = metrics.precision_recall_fscore_support(
        truth, guesses, labels=labels, zero_division=np.nan
    )
    assert same(
        [[one[key] for one in result["classes"]] for key in ("precision", "recall", "rows")],
        [precision, recall, support],
    )
    areas = [metrics.roc_auc_score(truth == c, said.said[:, c]) for c in set(truth) if len(set(truth)) > 1]
    assert result["auc"] == (pytest.approx(np.mean(areas)) if areas else None)


@given(
    st.integers(0, 1000),
    st.integers(1, 80),
    st.sampled_from(COMMON_RARE_ABSENT_SINGLE[:4]),
    st.integers(0, 1),
    st.sampled_from([0.21, 0.51, 0.99]),
)
def test_yes_or_no_measures_and_curves_agree_with_scikit_learn_and_scipy(seed, rows, chances, positive, threshold):
    said = guessed(seed, rows, chances, (positive, threshold))
    result, has, chance = figures_of(said), said.truth == positive, said.said[:, positive]
    flagged = chance > threshold
    for key, measure, label, among in (
        ("sensitivity", metrics.recall_score, True, has),
        ("specificity", metrics.recall_score, False, ~has),
        ("ppv", metrics.precision_score, True, flagged),
        ("npv", metrics.precision_score, False, ~flagged),
    ):
        assert same(result[key]["value"], measure(has, flagged, pos_label=label, zero_division=np.nan))
        assert result[key]["interval"] == wilson((has == flagged)[among])
    curves = risk_charts.yes_or_no(said)[:-2]
    assert bool(curves) == (0 < has.sum() < rows)
    if curves:
        assert same(
            [curves[0].series[1].x, curves[0].series[1].y], metrics.roc_curve(has, chance, drop_intermediate=False)[:2]
        )
        precision, recall, _ = metrics.precision_recall_curve(has, chance)
        assert same([curves[1].series[1].x, curves[1].series[1].y], [recall[-2::-1], precision[-2::-1]])
        assert float(curves[1].caption.split()[1]) == pytest.approx(
            metrics.average_precision_score(has, chance), abs=6e-4
        )
        assert metrics.recall_score(has, chance > scores.threshold_for(said, 0.9)) >= 0.9


@given(st.integers(0, 1000), st.sampled_from([2, 3, 10, 50, 5000]))
def test_scores_of_numbers_and_paired_tests_agree_with_scikit_learn_and_scipy(seed, rows):
    truth, predicted, other = np.random.default_rng(seed).standard_normal((3, rows))
    result, errors = (
        figures_of(Predictions.of(target_for("label", truth), predicted[:, None], truth)),
        abs(truth - predicted),
    )
    measures = metrics.mean_absolute_error, metrics.root_mean_squared_error, metrics.r2_score
    assert [result[name] for name in ("mae", "rmse", "r2")] == pytest.approx([m(truth, predicted) for m in measures])
    assert result["interval"] == pytest.approx(
        np.maximum(0, stats.ttest_1samp(errors, 0).confidence_interval()), rel=1e-5
    )
    assert statistics.paired_t(errors - abs(other)) == pytest.approx(
        stats.ttest_rel(errors, abs(other)).pvalue, abs=1e-6
    )


@given(st.integers(1, 20), st.floats(0.2, 5))
def test_every_pixel_of_a_mosaic_locates_its_own_weight(filters, aspect):
    weights = np.random.default_rng(0).standard_normal((3, 2, 4, filters)).astype(np.float32)
    shown = WeightMap.of(weights, "kernels")
    mosaic = Mosaic.fitted(shown.tiles, aspect, shown.channels)
    for (y, x), value in np.ndenumerate(mosaic.image()):
        if found := mosaic.locate(y, x):
            assert value == weights[found[1], found[2], found[0] % 4, found[0] // 4]
        else:
            assert np.isnan(value)
