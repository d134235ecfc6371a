"""Dynamic time warping of one word against many templates at once."""

from collections.abc import Sequence

import numpy as np

from recognizer.audio import Floats

# Templates of like length are warped together, so that little is spent on padding.
_GROUP_SIZE = 128


class Templates:
    """Templates of shape (frames, features), laid out for warping."""

    def __init__(self, templates: Sequence[Floats]) -> None:
        self._order = np.argsort([len(template) for template in templates])
        by_length = [templates[index] for index in self._order]
        starts = range(0, len(templates), _GROUP_SIZE)
        self._groups = [_Group(by_length[start : start + _GROUP_SIZE]) for start in starts]

    def costs(self, spoken: Floats, *, band: int) -> Floats:
        """For each template, the least sum of Euclidean distances along a path.

        A path stays less than `band` frames from the diagonals that the two lengths force.
        """
        costs = np.empty(len(self._order))
        costs[self._order] = np.concatenate([group.costs(spoken.astype(np.float64), band) for group in self._groups])
        return costs


class _Group:
    """Templates padded to one length."""

    def __init__(self, templates: Sequence[Floats]) -> None:
        self.lengths = np.array([len(template) for template in templates])
        # Shape (frames, templates, features).
        frames = np.zeros((self.lengths.max(), len(templates), templates[0].shape[1]))
        for index, template in enumerate(templates):
            frames[: len(template), index] = template
        squares = np.square(frames).sum(axis=2, keepdims=True)
        self.terms = np.concatenate([-2 * frames, squares, np.ones_like(squares)], axis=2)

    def costs(self, spoken: Floats, band: int) -> Floats:
        longest, count, _ = self.terms.shape
        behind = np.maximum(len(spoken) - self.lengths, 0) + band
        ahead = np.maximum(self.lengths - len(spoken), 0) + band
        # The cheapest path to each template frame, after a row that stands for the start.
        best = np.full((longest + 1, count), np.inf)
        best[0] = 0
        for row, squared in enumerate(self._squared_distances(spoken)):
            first = max(0, row - behind.max() + 1)
            end = min(longest, row + ahead.max())
            offsets = np.arange(first - row, end - row)[:, None]
            distances = np.sqrt(np.abs(squared[first:end]))
            entering = np.minimum(best[first:end], best[first + 1 : end + 1])
            entering[offsets <= -behind] = np.inf
            # Steps along the template alone add up, so the best place to enter this row is a running minimum.
            along = distances.cumsum(axis=0)
            reached = along + np.minimum.accumulate(entering + distances - along)
            reached[offsets >= ahead] = np.inf
            best[first] = np.inf
            best[first + 1 : end + 1] = reached
        return best[self.lengths, np.arange(count)]

    def _squared_distances(self, spoken: Floats) -> Floats:
        """Shape (spoken frames, template frames, templates): -2ab + b² + a² as one product of matrices."""
        terms = np.column_stack([spoken, np.ones(len(spoken)), np.square(spoken).sum(axis=1)])
        return np.tensordot(terms, self.terms, axes=(1, 2))
