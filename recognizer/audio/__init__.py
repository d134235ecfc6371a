"""Samples and spans, decoding files into them, and writing WAV."""

from recognizer.audio.samples import RATE, Audio, Floats, Ints, Mask, Span, decibels

__all__ = ["RATE", "Audio", "Floats", "Ints", "Mask", "Span", "decibels"]
