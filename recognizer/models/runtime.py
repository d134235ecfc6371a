"""ONNX Runtime sessions, set up the same way everywhere."""

import os
from typing import Any

# Otherwise it reports each session to its makers, under a lasting id for the machine.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

Session = Any


def open_session(model: bytes | str, *, threads: int) -> Session:
    """A session on the CPU, from an ONNX file's bytes or path."""
    # Here, so that a process which runs no model does without it, and a server forks before it is loaded.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning threads starve the other workers on a small server.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
