import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from recognizer.evaluation.metrics import calibration_error, confusion_matrix, label_scores


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "c", None])), min_size=1))
def test_scores_equal_scikit_learns(pairs):
    said, heard = [pair[0] for pair in pairs], [pair[1] or "-" for pair in pairs]
    matrix = confusion_matrix(3, *(np.array(["abc".find(word) for word in side]) for side in (said, heard)))
    expected = reference.precision_recall_fscore_support(
        said, heard, labels=list("abc"), average=None, zero_division=np.nan
    )

    assert matrix.tolist() == reference.confusion_matrix(said, heard, labels=list("abc-"))[:3].tolist()
    found = [[s.precision, s.recall, s.f1, s.clips] for s in label_scores("abc", matrix)]
    np.testing.assert_allclose(np.array(found, float).T, expected)


def test_calibration_error_weighs_bins_by_their_size():
    assert calibration_error([1, 1, 1, 0.25], [True, True, False, False]) == pytest.approx(0.75 / 3 + 0.25 * 0.25)
