"""Møller's scaled conjugate gradient (1993), which neither SciPy nor Keras has."""

from collections.abc import Callable, Iterator

import numpy as np

from recognizer.audio import Floats

Objective = Callable[[Floats], tuple[float, Floats]]

# Large enough for gradients in single precision.
_PROBE = 1e-2
_CONVERGED_SQUARED_LENGTH = 1e-20
_FIRST_DAMPING = 1e-6
_MOST_DAMPING = 1e12
_DAMPING_RELIEF = 4
# Agreement is the fall in loss over the fall that the quadratic model foretold.
_GOOD_AGREEMENT = 0.75
_POOR_AGREEMENT = 0.25
_WORST_AGREEMENT = -10


def descend(objective: Objective, start: Floats) -> Iterator[Floats]:
    """Yields the weights after each iteration. `objective` gives a loss and its gradient."""
    weights = start
    loss, gradient = objective(start)
    direction = -gradient
    damping = _FIRST_DAMPING
    curvature = 0.0
    moved = True
    while (squared_length := float(direction @ direction)) > _CONVERGED_SQUARED_LENGTH:
        if moved:
            probe = _PROBE / np.sqrt(squared_length)
            _, probed_gradient = objective(weights + probe * direction)
            curvature = float(direction @ (probed_gradient - gradient)) / probe
        if curvature + damping * squared_length <= 0:
            damping = -2 * curvature / squared_length + 1e-15
        slope = -float(direction @ gradient)
        damped = curvature + damping * squared_length
        trial = weights + slope / damped * direction
        trial_loss, trial_gradient = objective(trial)
        agreement = 2 * damped * (loss - trial_loss) / max(slope**2, 1e-30)
        moved = agreement > 0
        if moved:
            turn = float(trial_gradient @ (trial_gradient - gradient)) / slope
            weights = trial
            loss = trial_loss
            gradient = trial_gradient
            direction = turn * direction - gradient
            if direction @ gradient >= 0:
                direction = -gradient
        if agreement >= _GOOD_AGREEMENT:
            damping /= _DAMPING_RELIEF
        elif agreement < _POOR_AGREEMENT:
            damping = min(damping + damped * (1 - max(agreement, _WORST_AGREEMENT)) / squared_length, _MOST_DAMPING)
        yield weights
