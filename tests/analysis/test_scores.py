import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from neurowire.analysis.mosaics import Mosaic, WeightMap
from neurowire.analysis.predictions import Predictions
from neurowire.analysis.scores import score
from neurowire.data.preparation import Target


@given(st.integers(0, 1000), st.integers(2, 5))
def test_scores_of_classes_agree_with_scikit_learn_and_scipy(seed, classes):
    random = np.random.default_rng(seed)
    truth, weights = np.arange(60) % classes, random.integers(1, 4, (60, classes))  # few values, so many ties
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    guesses, result = probabilities.argmax(axis=1), score(Target.fit("label", truth), probabilities, truth)
    interval = stats.binomtest(int((guesses == truth).sum()), 60).proportion_ci(method="wilson")
    area = metrics.roc_auc_score(truth, probabilities[:, 1] if classes == 2 else probabilities, multi_class="ovr")
    assert result["accuracy"] == metrics.accuracy_score(truth, guesses)
    assert result["interval"] == pytest.approx(list(interval))
    assert result["auc"] == pytest.approx(area)
    confusion = Predictions(np.arange(60), truth, probabilities).confusion()
    np.testing.assert_array_equal(confusion, metrics.confusion_matrix(truth, guesses))


def test_scores_of_numbers_agree_with_scikit_learn():
    truth, predicted = np.random.default_rng(0).standard_normal((2, 50))
    result = score(Target.fit("label", truth), predicted[:, None], truth)
    measures = metrics.mean_absolute_error, metrics.root_mean_squared_error, metrics.r2_score
    assert [result[name] for name in ("mae", "rmse", "r2")] == pytest.approx([m(truth, predicted) for m in measures])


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
