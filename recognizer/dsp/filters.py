"""Moving means and maxima in linear time, so that prediction needs no SciPy.

They equal `scipy.ndimage`'s `uniform_filter1d` and `maximum_filter1d`: a window starts `size // 2` values before the
one that it is centred on, and the values are mirrored at both ends.
"""

import numpy as np

from recognizer.audio import Floats

# Up to this size, adding shifted copies is quicker than a cumulative sum.
_WIDEST_ADDED_WINDOW = 8


def moving_mean(values: Floats, size: int, *, axis: int = -1) -> Floats:
    """The mean of each window of `size` values, with the shape and type of `values`."""
    count = values.shape[axis]
    mirrored = _mirrored(values, axis, start=-(size // 2), length=count + size - 1).swapaxes(0, axis)
    if size <= _WIDEST_ADDED_WINDOW:
        sums = mirrored[:count].copy(order="K")
        for shift in range(1, size):
            sums += mirrored[shift : shift + count]
    else:
        totals = np.cumsum(mirrored, axis=0, dtype=np.float64)
        sums = totals[size - 1 :].copy(order="K")
        sums[1:] -= totals[:-size]
    sums /= size
    return sums.swapaxes(0, axis).astype(values.dtype, copy=False)


def moving_maximum(values: Floats, size: int) -> Floats:
    """The maximum of each window of `size` values along the last axis, by van Herk's method.

    Cut the values into blocks of `size`, and any window is the tail of one block and the head of the next.
    """
    count = values.shape[-1]
    block_count = count // size + 2
    mirrored = _mirrored(values, -1, start=-(size // 2), length=block_count * size)
    blocks = mirrored.reshape(*values.shape[:-1], block_count, size)
    heads = np.maximum.accumulate(blocks, axis=-1).reshape(mirrored.shape)
    tails = np.maximum.accumulate(blocks[..., ::-1], axis=-1)[..., ::-1].reshape(mirrored.shape)
    return np.maximum(tails[..., :count], heads[..., size - 1 : size - 1 + count])


def _mirrored(values: Floats, axis: int, *, start: int, length: int) -> Floats:
    """`length` values from index `start`, where "a b c" goes on as "c b a" in both directions."""
    period = 2 * values.shape[axis]
    indices = np.arange(start, start + length) % period
    return values.take(np.minimum(indices, period - 1 - indices), axis=axis)
