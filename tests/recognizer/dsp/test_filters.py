"""The moving filters and the percentile, against SciPy's and NumPy's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from recognizer.dsp.filters import moving_maximum, moving_mean
from recognizer.dsp.percentiles import percentile

SIGNALS = arrays(
    st.sampled_from([np.float32, np.float64]),
    array_shapes(max_dims=2, max_side=40),
    elements=st.floats(-100, 100, width=32),
    fill=st.nothing(),
)
# Both ways of adding, and windows several times as long as the signal.
SIZES = st.integers(1, 12) | st.integers(13, 300)


@given(SIGNALS, SIZES, st.sampled_from([0, -1]))
def test_the_moving_mean_equals_scipys(signal, size, axis):
    expected = ndimage.uniform_filter1d(signal, size, axis=axis)
    np.testing.assert_allclose(moving_mean(signal, size, axis=axis), expected, atol=1e-4, strict=True)


@given(SIGNALS, SIZES)
def test_the_moving_maximum_equals_scipys(signal, size):
    np.testing.assert_array_equal(moving_maximum(signal, size), ndimage.maximum_filter1d(signal, size), strict=True)


@given(SIGNALS, st.floats(0, 100) | st.sampled_from([0, 10, 50, 99.9, 100]))
def test_the_percentile_equals_numpys(signal, percent):
    np.testing.assert_allclose(percentile(signal, percent), np.percentile(signal, percent, axis=0), atol=1e-4)
