"""Reasons for a reviewer to listen closely."""

from enum import StrEnum


class Flag(StrEnum):
    NOISY = "noisy"
    QUIET = "quiet"
    CLIPPED = "clipped"
    MUFFLED = "muffled"
    CUT_OFF = "cut_off"
    DOUBTFUL = "doubtful"
    OUT_OF_PLACE = "out_of_place"
    STRAY = "stray"
    MISSING = "missing"
    BY_POSITION = "by_position"
    MISCOUNT = "miscount"
    TRUNCATED = "truncated"
