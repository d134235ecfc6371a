"""With this folder on PYTHONPATH, Keras sees a GPU whenever it traces a network for export.

It sees none while it trains, because cuDNN's kernels cannot run without a real one.
"""

import sys
import traceback
from importlib.machinery import PathFinder

RECURRENT_KERNELS = "keras.src.backend.tensorflow.rnn"


def exporting():
    frames = traceback.walk_stack(sys._getframe())
    return any(frame.f_globals.get("__name__", "").startswith("keras.src.export") for frame, _ in frames)


class Finder:
    """Waits for Keras to be imported, so that a process which does without it still does."""

    @staticmethod
    def find_spec(name, path, target=None):
        if name != RECURRENT_KERNELS:
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_patch(module):
            load(module)
            assert callable(module._is_gpu_available)
            module._is_gpu_available = exporting

        spec.loader.exec_module = load_and_patch
        return spec


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, Finder)
