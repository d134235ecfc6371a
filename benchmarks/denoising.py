"""Does the model do better on denoised sound? Measured on validation speakers, since it decides a setting."""

from benchmarks.subjects import in_noise, loaded, print_table, share_right
from recognizer.dsp.activity import word_extent
from recognizer.dsp.denoising import denoise
from recognizer.models.bundle import load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.models.tagger import Tagger
from recognizer.training.starters.corpora import UNHEARD_NOISES


def run(corpora):
    clean, noises = loaded(corpora.digits("validation")), [corpora.noise(name) for name in UNHEARD_NOISES]
    columns = {}
    for name in TAGGER_NAMES:
        tagger = Tagger(load_starter(name))
        for snr_db in (None, 10, 0):
            clips = clean if snr_db is None else in_noise(clean, noises, snr_db)
            pairs = zip(clips, clean, strict=True)
            denoised = [(label, denoise(audio, [word_extent(original)])) for (label, audio), (_, original) in pairs]
            for signal, heard in (("as recorded", clips), ("denoised", denoised)):
                share = share_right(lambda audio, tagger=tagger: tagger.predict(audio).label, heard)
                columns.setdefault(f"{name}, {signal}", {})["Clean" if snr_db is None else f"{snr_db} dB"] = (
                    f"{share:.1%}"
                )
    print_table(columns)
