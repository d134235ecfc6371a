import subprocess
import sys

import numpy as np
from dtaidistance import dtw_ndim
from hypothesis import given
from hypothesis import strategies as st

from recognizer.systems.parts.warping import Templates

WITHOUT_DTAIDISTANCE = """
import sys
sys.modules["dtaidistance"] = None
from recognizer.catalogue import open_model, settings_class
from tests import sounds
from tests.recognizer.systems.test_systems import trained
print(open_model(trained(settings_class("dtw")(centre="corpus"))).predict(sounds.note(["ee"], voice=7)).label)
"""


@given(st.integers(1, 30), st.integers(1, 140), st.integers(1, 35), st.integers(0, 2**16))
def test_costs_equal_those_of_dtaidistance(length, count, band, seed):
    rng = np.random.default_rng(seed)
    spoken = rng.normal(size=(length, 3))
    templates = [spoken, *(rng.normal(size=(frames, 3)) for frames in rng.integers(1, 30, count))]
    options = {"window": band, "inner_dist": "euclidean", "use_c": True}
    expected = [dtw_ndim.distance(spoken, template, **options) for template in templates]
    np.testing.assert_allclose(Templates(templates).costs(spoken, band=band), expected, atol=1e-5)


def test_dtw_needs_no_compiled_library(pytestconfig):
    command = [sys.executable, "-c", WITHOUT_DTAIDISTANCE]
    assert subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True) == "ee\n"
