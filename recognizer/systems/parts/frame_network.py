"""One tanh layer over frames, which may be recurrent, with sigmoid outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from recognizer.audio import Floats


class Weights(NamedTuple):
    """A network's weights, in the order in which a bundle stores them. Only a recurrent network has `context`."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats
    context: Floats | None = None


@dataclass(frozen=True, eq=False)
class Frames:
    """Every clip's first frame, then every second frame, and so on, with the longest clips first and no padding."""

    inputs: Floats
    targets: Floats
    moments: list[slice]

    @classmethod
    def of(cls, clips: Sequence[Floats], targets: Floats | None = None) -> "Frames":
        """Pack clips of shape (frames, features). Each frame takes its clip's row of `targets`."""
        lengths = np.array([len(clip) for clip in clips])
        clip_of_frame = np.repeat(np.arange(len(clips)), lengths)
        time = np.concatenate([np.arange(length) for length in lengths])
        order = np.lexsort((clip_of_frame, -lengths[clip_of_frame], time))
        counts = np.bincount(time)
        moments = [slice(end - count, end) for end, count in zip(np.cumsum(counts), counts, strict=True)]
        frame_targets = np.zeros(0) if targets is None else targets[clip_of_frame[order]]
        return cls(np.concatenate(clips)[order].astype(np.float32), frame_targets.astype(np.float32), moments)

    def steps(self) -> list[tuple[slice, slice]]:
        """For each moment after the first: the frames that came just before, and its own."""
        pairs = zip(self.moments, self.moments[1:], strict=False)
        return [(slice(before.start, before.start + now.stop - now.start), now) for before, now in pairs]


def forward(arrays: list[Floats], frames: Frames) -> tuple[Floats, Floats]:
    """The hidden states, and the outputs before their sigmoid. `arrays` are in the order of `Weights`."""
    weights = Weights(*arrays)
    hidden = frames.inputs @ weights.hidden + weights.hidden_bias
    if weights.context is None:
        np.tanh(hidden, out=hidden)
    else:
        first = frames.moments[0]
        hidden[first] = np.tanh(hidden[first])
        for before, now in frames.steps():
            hidden[now] = np.tanh(hidden[now] + hidden[before] @ weights.context)
    return hidden, hidden @ weights.output + weights.output_bias


def gradients(arrays: list[Floats], frames: Frames) -> tuple[float, list[Floats]]:
    """The mean squared error, and its gradient for each of `arrays`."""
    weights = Weights(*arrays)
    hidden, logits = forward(arrays, frames)
    outputs = expit(logits)
    errors = outputs - frames.targets
    at_output = errors * outputs * (1 - outputs)
    at_hidden = at_output @ weights.output.T
    context_slopes = []
    if weights.context is None:
        at_hidden *= 1 - hidden**2
    else:
        context_slopes.append(_back_through_time(weights.context, frames, hidden, at_hidden))
    slopes = [frames.inputs.T @ at_hidden, at_hidden.sum(axis=0), hidden.T @ at_output, at_output.sum(axis=0)]
    mean_squared_error = float(np.mean(errors**2, dtype=np.float64))
    return mean_squared_error, [slope * (2 / errors.size) for slope in slopes + context_slopes]


def _back_through_time(context: Floats, frames: Frames, hidden: Floats, at_hidden: Floats) -> Floats:
    """Carry `at_hidden` back through time and the tanh, in place, and return the gradient for `context`."""
    slope = np.zeros_like(context)
    for before, now in reversed(frames.steps()):
        at_hidden[now] *= 1 - hidden[now] ** 2
        at_hidden[before] += at_hidden[now] @ context.T
        slope += hidden[before].T @ at_hidden[now]
    first = frames.moments[0]
    at_hidden[first] *= 1 - hidden[first] ** 2
    return slope
