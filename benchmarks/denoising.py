"""Does the model do better on denoised sound? Measured on validation speakers, since it decides a setting."""

from benchmarks.support.common import in_noise, loaded, print_table, share_right
from recognizer.dsp.activity import word_extent
from recognizer.dsp.denoising import denoise
from recognizer.models.bundle import load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.tagger import Tagger
from recognizer.training.starters.corpora import UNHEARD_NOISES


def run(corpora):
    clean = loaded(corpora.digits("validation"))
    noises = [corpora.noise(name) for name in UNHEARD_NOISES]
    recorded = {"Clean": clean, "10 dB": in_noise(clean, noises, 10), "0 dB": in_noise(clean, noises, 0)}
    denoised = {row: _denoised(clips, clean) for row, clips in recorded.items()}
    columns = {}
    for name in TAGGER_NAMES:
        tagger = Tagger(load_starter(name))
        columns[f"{name}, as recorded"] = {row: _accuracy(tagger, clips) for row, clips in recorded.items()}
        columns[f"{name}, denoised"] = {row: _accuracy(tagger, clips) for row, clips in denoised.items()}
    print_table(columns)


def _denoised(clips, clean_clips):
    """Each word's place is taken from its clean clip."""
    pairs = zip(clips, clean_clips, strict=True)
    return [(label, denoise(audio, [word_extent(clean)])) for (label, audio), (_, clean) in pairs]


def _accuracy(tagger, clips):
    return f"{share_right(lambda audio: tagger.predict(audio).label, clips):.1%}"
