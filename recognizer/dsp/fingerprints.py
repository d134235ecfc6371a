"""Knowing a recording again after resampling, lossy coding, a change of gain or trimming.

Each landmark, about one to a syllable, has a few keys that an index finds it by, a short sketch that filters what
is found, and phases that prove it. Where the phases may not be kept, the sketch decides alone.

A change to what shapes a key or a sketch, here or in `landmarks`, makes stored fingerprints useless. Those of takes
and of the starters can be made again, but not those of withdrawn recordings.
"""

from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from recognizer.audio import Audio, Floats, Ints, Mask
from recognizer.dsp.landmarks import FRAMES_PER_SECOND, Prominence, Sharpness, Spectrogram, rotated
from recognizer.dsp.phases import FRAME_STEP, PHASE_BYTES, coherence, packed_phases

KEYS_PER_LANDMARK = 4
# Enough to tell one voice from another, though not one take from the next.
SHORT_SKETCH_BYTES = 32
LANDMARK = np.dtype(
    [
        ("frame", "<i4"),
        ("keys", "<u4", KEYS_PER_LANDMARK),
        ("sketch", "u1", SHORT_SKETCH_BYTES),
        ("phases", "u1", PHASE_BYTES),
    ]
)

# The second is the stricter in every way, so that a peak near one limit cannot come and go between two copies.
_LOOKED_UP = Prominence(below_word_db=15, below_loudest_db=33, above_background_db=5, reach_frames=4)
_STORED = Prominence(below_word_db=12, below_loudest_db=30, above_background_db=7)

# What may be a word of a recording's own, even a faint one beside a loud one.
_SYLLABLE = Prominence(below_word_db=15, below_loudest_db=30, above_background_db=10)

# A fine key is rare in any corpus. A broad one outlasts a poor codec, and voices of one pitch may share it.
_FINE = Sharpness(floor=20, time_trend=2, frequency_trend=2, saturate=False)
_BROAD = Sharpness(floor=100, time_trend=20, frequency_trend=100, saturate=False)
_FOR_KEYS = (_FINE, _BROAD, _BROAD, _BROAD)
_FOR_SKETCHES = Sharpness(floor=0.04, time_trend=3, frequency_trend=1.1, saturate=True)

# A key is its own number, then the place and sign of the largest value in each of three groups of a rotated vector.
_GROUPS = 3
_GROUP_SIZE = 512
_GROUP_BITS = 10
_RUNNERS_UP = 5
_PROBES_PER_KEY = 64
# Neighbouring frames share most of their keys, so this many are looked at to find those.
_CANDIDATES_PER_KEY = 4 * _PROBES_PER_KEY
# Enough to spread the cost of each call, and few enough to stay in the processor's cache.
_PEAKS_AT_ONCE = 8

# A codec moves a peak by a few frames, and a flat one by more.
_PEAK_SHIFTS = np.arange(-6, 7)
_FLAT_DB = 0.3
_ROUNDING_SHIFTS = np.arange(-1, 2)

# Similarities of sketches are cosines.
_ALIKE_BY_SKETCH_ALONE = 0.53
_ALIKE_ENOUGH_TO_CHECK = 0.2
_SIGN_OF_BIT = np.array([-1, 1], np.float32)

# One coherent landmark proves shared sound. Two real takes by one training speaker reached 0.36,
# and 0.44 when trimmed to the word or given the same buzz.
_COHERENT_ALONE = 0.5
_COHERENT_ONCE_PROVED = 0.33

_SAME_WORD_FRAMES = 40
# No codec makes a syllable this much louder, and denoising only makes it quieter.
_LOUDER_THAN_STORED_DB = 6
_COUNT_BYTES = 4


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """What is stored to know a recording again.

    `landmarks` is an array of `LANDMARK`, in the order of time. `depths` is each frame's dB below the loudest.
    """

    landmarks: np.ndarray
    depths: NDArray[np.uint8]

    @property
    def keys(self) -> set[int]:
        return set(self.landmarks["keys"].ravel().tolist())

    def short_landmarks(self) -> list[tuple[list[int], bytes]]:
        """Each landmark's keys and short sketch."""
        return [(keys.tolist(), sketch.tobytes()) for _, keys, sketch, _ in self.landmarks.tolist()]

    def to_bytes(self) -> bytes:
        count = len(self.landmarks).to_bytes(_COUNT_BYTES, "little")
        return count + self.landmarks.tobytes() + self.depths.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "Fingerprint":
        count = int.from_bytes(data[:_COUNT_BYTES], "little")
        landmarks = np.frombuffer(data, LANDMARK, count, offset=_COUNT_BYTES)
        return cls(landmarks, np.frombuffer(data, np.uint8, offset=_COUNT_BYTES + landmarks.nbytes))


@dataclass(frozen=True)
class Overlap:
    """What a recording shares with a stored one. Each of `moments` is a time in both, in seconds."""

    moments: list[tuple[float, float]]
    # Every word of it is in the stored recording, however much more that holds.
    is_contained: bool


class Query:
    """A recording, made ready to be looked up. Any stored fingerprint that it shares sound with has one of `probes`."""

    def __init__(self, audio: Audio) -> None:
        self._spectrogram = Spectrogram(audio)
        self._peaks_by_probe: dict[int, tuple[int, ...]] = {}
        self._keys_at: dict[int, Ints] = {}
        self._sketches_near: dict[int, Floats] = {}
        peaks = self._spectrogram.peaks(_LOOKED_UP)
        for first in range(0, len(peaks), _PEAKS_AT_ONCE):
            self._add_peaks(peaks[first : first + _PEAKS_AT_ONCE])

    @property
    def probes(self) -> list[int]:
        return list(self._peaks_by_probe)

    def fingerprint(self) -> Fingerprint:
        frames = self._spectrogram.peaks(_STORED)
        landmarks = np.zeros(len(frames), LANDMARK)
        landmarks["frame"] = frames
        for index, frame in enumerate(frames.tolist()):
            landmarks["keys"][index] = self._keys_at[frame]
        landmarks["sketch"] = np.packbits(self._unrounded_sketches(frames) > 0, axis=1)
        landmarks["phases"] = packed_phases(self._spectrogram, frames)
        level = self._spectrogram.level
        depths = np.round(level.max() - level).clip(max=np.iinfo(np.uint8).max)
        return Fingerprint(landmarks, depths.astype(np.uint8))

    def holds(self, probe: int, short_sketch: bytes) -> bool:
        """Whether the landmark that was found by this probe is in the recording."""
        return self._best_similarity(probe, short_sketch) >= _ALIKE_BY_SKETCH_ALONE

    def may_hold(self, probe: int, short_sketch: bytes) -> bool:
        """A lenient `holds`, which says whose whole fingerprint is worth fetching for `overlap`."""
        return self._best_similarity(probe, short_sketch) >= _ALIKE_ENOUGH_TO_CHECK

    def overlap(self, stored: Fingerprint) -> Overlap | None:
        frames = stored.landmarks["frame"]
        shared: set[tuple[int, int]] = set()
        syllables = self._spectrogram.peaks(_SYLLABLE)
        is_stored = np.zeros(len(syllables), bool)
        for offset in self._offsets(stored):
            matched = frames[self._matched_at(offset, stored)]
            if len(matched):
                shared.update((frame + offset, frame) for frame in matched.tolist())
                is_stored |= self._are_stored(syllables, offset, stored, matched)
        if not shared:
            return None
        moments = [(own / FRAMES_PER_SECOND, other / FRAMES_PER_SECOND) for own, other in sorted(shared)]
        return Overlap(moments, is_contained=bool(is_stored.all()))

    def _add_peaks(self, peaks: Ints) -> None:
        """Notes each peak's own keys, and as its probes, those that a copy of it is likeliest to be stored under."""
        level = self._spectrogram.level
        near = peaks[:, None] + _PEAK_SHIFTS
        is_inside = (near >= 0) & (near < len(level))
        is_flat = is_inside & (level.take(near, mode="clip") >= level[peaks, None] - _FLAT_DB)
        frames = near[is_flat]
        keys, shortfalls = _ranked_keys(self._spectrogram, frames)
        self._keys_at.update(zip(frames.tolist(), keys[..., 0].T.copy(), strict=True))
        ends = is_flat.sum(axis=1).cumsum().tolist()
        for peak, (start, end) in zip(peaks.tolist(), pairwise([0, *ends]), strict=True):
            self._add_probes(peak, _likeliest(keys[:, start:end], shortfalls[:, start:end]))

    def _add_probes(self, peak: int, probes: list[int]) -> None:
        peaks_by_probe: dict[int, tuple[int, ...]] = dict.fromkeys(probes, (peak,))
        for shared in peaks_by_probe.keys() & self._peaks_by_probe.keys():
            peaks_by_probe[shared] = (*self._peaks_by_probe[shared], peak)
        self._peaks_by_probe.update(peaks_by_probe)

    def _offsets(self, stored: Fingerprint) -> list[int]:
        """How many frames later than in the stored recording its landmarks seem to be in this one."""
        offsets: list[int] = []
        for index, (frame, keys, sketch, _) in enumerate(stored.landmarks.tolist()):
            for peak in sorted({peak for key in keys for peak in self._peaks_by_probe.get(key, ())}):
                if self._similarity(peak, sketch) < _ALIKE_ENOUGH_TO_CHECK:
                    continue
                agreement, frames = self._coherence(peak + _PEAK_SHIFTS[::FRAME_STEP], stored, slice(index, index + 1))
                offset = int(frames[agreement.argmax()] - frame)
                is_new = all(offset - known not in _ROUNDING_SHIFTS for known in offsets)
                if is_new and agreement.max() >= _COHERENT_ONCE_PROVED:
                    offsets.append(offset)
        return offsets

    def _matched_at(self, offset: int, stored: Fingerprint) -> Mask:
        frames = stored.landmarks["frame"] + offset
        inside = slice(*np.searchsorted(frames, (0, len(self._spectrogram))))
        agreement = np.zeros(len(frames))
        agreement[inside], _ = self._coherence(frames[inside], stored, inside)
        return (agreement >= _COHERENT_ONCE_PROVED) & (agreement.max() >= _COHERENT_ALONE)

    def _coherence(self, frames: Ints, stored: Fingerprint, chosen: slice) -> tuple[Floats, Ints]:
        landmarks = stored.landmarks[chosen]
        return coherence(self._spectrogram, frames, landmarks["frame"], landmarks["phases"], len(stored.depths))

    def _are_stored(self, syllables: Ints, offset: int, stored: Fingerprint, matched: Ints) -> Mask:
        """Which syllables are part of a matched word, or of a stored sound too faint to have a landmark."""
        level = self._spectrogram.level
        places = syllables - offset
        inside = places.clip(0, len(stored.depths) - 1)
        stored_loudest = (level[matched + offset] + stored.depths[matched]).max()
        is_as_loud = level[syllables] <= stored_loudest - stored.depths[inside] + _LOUDER_THAN_STORED_DB
        is_inside = np.abs(places - inside) <= _PEAK_SHIFTS.max()
        is_in_matched_word = _distances(places, matched) <= _SAME_WORD_FRAMES
        is_between_words = _distances(places, stored.landmarks["frame"]) > _SAME_WORD_FRAMES
        return is_inside & is_as_loud & (is_in_matched_word | is_between_words)

    def _unrounded_sketches(self, frames: Ints) -> Floats:
        return rotated(self._spectrogram.detail(frames, _FOR_SKETCHES), "sketch", kept=8 * SHORT_SKETCH_BYTES)

    def _best_similarity(self, probe: int, short_sketch: bytes) -> float:
        sketch = np.frombuffer(short_sketch, np.uint8)
        return max(self._similarity(peak, sketch) for peak in self._peaks_by_probe[probe])

    def _similarity(self, peak: int, sketch: NDArray[np.uint8]) -> float:
        """The best cosine between the detail near a peak and the one that a sketch was made from."""
        if peak not in self._sketches_near:
            values = self._unrounded_sketches(peak + _PEAK_SHIFTS)
            self._sketches_near[peak] = values / np.abs(values).sum(axis=1, keepdims=True).clip(min=1)
        return float((self._sketches_near[peak] @ _SIGN_OF_BIT.take(np.unpackbits(sketch))).max())


def _distances(frames: Ints, others: Ints) -> Ints:
    """How far each frame is from the nearest of the others."""
    return np.abs(frames[:, None] - others).min(axis=1)


def _ranked_keys(spectrogram: Spectrogram, frames: Ints) -> tuple[Ints, Floats]:
    """Each frame's keys with the best first, and how much worse than that one each fits.

    Both have shape (KEYS_PER_LANDMARK, frames, _RUNNERS_UP ** 3).
    """
    details = {sharpness: spectrogram.detail(frames, sharpness) for sharpness in set(_FOR_KEYS)}
    groups = np.empty((KEYS_PER_LANDMARK, len(frames), _GROUPS * _GROUP_SIZE), np.float32)
    for table, sharpness in enumerate(_FOR_KEYS):
        groups[table] = rotated(details[sharpness], f"key {table}", kept=_GROUPS * _GROUP_SIZE)
    places, values = _largest(groups.reshape(-1, _GROUP_SIZE))
    shape = (KEYS_PER_LANDMARK, len(frames), _GROUPS, _RUNNERS_UP)
    digits = (2 * places + (values > 0)).reshape(shape)
    sizes = np.abs(values).reshape(shape)
    keys = np.arange(KEYS_PER_LANDMARK).reshape(-1, 1, 1)
    scores = np.zeros(keys.shape, np.float32)
    for group in range(_GROUPS):
        keys = (keys[..., None] << _GROUP_BITS | digits[:, :, group, None]).reshape(*shape[:2], -1)
        scores = (scores[..., None] + sizes[:, :, group, None]).reshape(keys.shape)
    return keys, scores[..., :1] - scores


def _largest(rows: Floats) -> tuple[Ints, Floats]:
    """The places and values of each row's `_RUNNERS_UP` largest in size, in order. `argpartition` is much slower."""
    sizes = np.abs(rows)
    each_row = np.arange(len(rows))
    places = np.empty((len(rows), _RUNNERS_UP), int)
    for rank in range(_RUNNERS_UP):
        places[:, rank] = sizes.argmax(axis=1)
        sizes[each_row, places[:, rank]] = -1
    return places, rows[each_row[:, None], places]


def _likeliest(keys: Ints, shortfalls: Floats) -> list[int]:
    """The best few of each table, from `_ranked_keys` of one peak's frames. Each frame's best is among them."""
    orders = shortfalls.reshape(KEYS_PER_LANDMARK, -1).argsort()[:, :_CANDIDATES_PER_KEY]
    probes: list[int] = []
    for table, order in zip(keys, orders, strict=True):
        probes += islice(dict.fromkeys(table.take(order).tolist()), _PROBES_PER_KEY)
    return probes
