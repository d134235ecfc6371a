"""Text-to-speech examples for the starters: forms of the digits that the recordings lack, and made-up words.

The voices are English ones from `rhasspy/piper-voices`, given phonemes directly, so they speak with an accent.
"""

import json
import re
from functools import partial
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tqdm import tqdm

from recognizer.audio import Audio
from recognizer.audio.wav import to_wav
from recognizer.models.runtime import open_session
from recognizer.training.examples import Example, pick
from recognizer.training.starters.corpora import read

_REPOSITORY = "rhasspy/piper-voices"
# Each voice's path on the hub and its number of clips. The last is five times slower to run.
_VOICES = {
    "en/en_US/john/medium/en_US-john-medium": 1400,
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium": 1400,
    "en/en_GB/cori/high/en_GB-cori-high": 400,
}
# In IPA, with alternatives in brackets: Standard Arabic with and without case endings, then the regional forms.
_ENDING = "(ə|ə|ɑː|æ|ɛ|ɑːh|əh|ətʊn|ət)"
_A = "(æ|ʌ|ɑː|ɛ)"
_LONG_A = "(ɑː|æː|æ|ɛː)"
_FORMS = {
    "0": ["sˈ(ɪ|ʌ|ɛ|ʊ)f(ɹ|ɾ|ɚ|əɹ|ɪɹ|ɹə|ɹʊn)"],
    "1": ["wˈ(ɑː|æ|ɑːː)h(ɪ|ɛ|ə|æ)d(||||ʊn)"],
    "2": [f"(ɪ|ɛ|)(θ|θ|t|s)nˈ{_LONG_A}n(||i)", "(ɪ|ɛ|)(θ|t|t)nˈ(eɪ|iː|aɪ|ɛː)n"],
    "3": [f"θ(ə|æ|)lˈ{_LONG_A}θ{_ENDING}", f"t(ə|æ|)lˈ{_LONG_A}t(ə|ɛ|æ|i)"],
    "4": [f"(ʔ|)ˈ(ɑː|æ|ʌ)ɹb(ə|æ|ɑː)(ʔ|ʔ|){_ENDING}", "ɹˈ(ʌ|ɛ)b(ʔ|)(ɑː|æ)"],
    "5": [f"(x|x|h|kh)ˈ{_A}ms{_ENDING}", f"(x|h)ˈ{_A}ms(|i|eɪ)"],
    "6": [f"sˈ(ɪ|ɪ|ɛ)(t|tt|ʔt){_ENDING}", "sˈɪ(t|tt)(|i|eɪ)"],
    "7": [f"sˈ{_A}b(ʔ|ʔ|){_ENDING}"],
    "8": [f"(θ|θ|t)(ə|æ|)mˈ{_LONG_A}n(j|ɪj|i){_ENDING}", "(θ|t)(ə|)mˈ(æ|ɑː|ɛ)n(jə|i|jɛ)"],
    "9": [f"tˈ(ɪ|ɪ|ɛ)s(ʔ|ʔ|){_ENDING}"],
}
_ONSET = "(b|t|d|k|ɡ|f|s|z|ʃ|h|m|n|l|ɹ|w|j|dʒ|θ|ʔ|x)"
_VOWEL = "(æ|æ|ɑː|ɑː|ʌ|ɪ|ɪ|iː|ʊ|uː|ɛ|eɪ|oʊ|aɪ)"
_CODA = "(||||||b|t|d|k|f|s|ʃ|m|n|l|ɹ)"
_MADE_UP = [
    f"{_ONSET}ˈ{_VOWEL}{_CODA}",
    f"{_ONSET}ˈ{_VOWEL}{_CODA}{_ONSET}(ə|ɪ|i|ʊ|æ){_CODA}",
    f"(|{_ONSET[1:-1]})(ə|ɪ|æ){_CODA}{_ONSET}ˈ{_VOWEL}{_CODA}",
    f"{_ONSET}(ə|ɪ){_ONSET}ˈ{_VOWEL}{_ONSET}(ə|i|əh)",
]
_FINAL_PUNCTUATION = ".,.!?"
# The ranges of Piper's `noise_scale`, `length_scale` and `noise_w`.
_SCALES = ((0.4, 0.9), (0.95, 1.5), (0.4, 1))


def _expand(rng: np.random.Generator, pattern: str) -> str:
    """Choose one alternative from each bracket."""
    return re.sub(r"\(([^)]*)\)", lambda options: pick(rng, options[1].split("|")), pattern)


def synthetic_examples(folder: Path) -> list[Example]:
    """Synthesise every voice's clips into `folder`, unless they are there already."""
    examples = []
    for voice, count in _VOICES.items():
        speaker = voice.rsplit("/", 1)[1]
        labels = [_label(index) for index in range(count)]
        paths = [folder / speaker / f"{index:04}-{label}.wav" for index, label in enumerate(labels)]
        if not paths[-1].exists():
            _synthesise(voice, labels, paths)
        examples += [Example(label, speaker, partial(read, path)) for label, path in zip(labels, paths, strict=True)]
    return examples


def _label(index: int) -> str | None:
    """Made-up words alternate with the digits, which take turns."""
    return str(index // 2 % len(_FORMS)) if index % 2 else None


def _synthesise(voice: str, labels: list[str | None], paths: list[Path]) -> None:
    settings = json.loads(Path(hf_hub_download(_REPOSITORY, f"{voice}.onnx.json")).read_bytes())
    session = open_session(hf_hub_download(_REPOSITORY, f"{voice}.onnx"), threads=2)
    ids = settings["phoneme_id_map"]
    rng = np.random.default_rng(list(voice.encode()))
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for label, path in zip(tqdm(labels, desc=voice.rsplit("/", 1)[1]), paths, strict=True):
        patterns = _MADE_UP if label is None else _FORMS[label]
        phonemes = _expand(rng, pick(rng, patterns)) + pick(rng, _FINAL_PUNCTUATION)
        # Piper reads "^" as the start, "_" after every symbol, and "$" as the end.
        sequence = [number for symbol in f"^{phonemes}" for number in ids[symbol] + ids["_"]] + ids["$"]
        inputs = {
            "input": np.array([sequence]),
            "input_lengths": np.array([len(sequence)]),
            "scales": np.array([rng.uniform(low, high) for low, high in _SCALES], np.float32),
        }
        samples = session.run(None, inputs)[0].ravel()
        path.write_bytes(to_wav(Audio.from_array(samples, rate=settings["audio"]["sample_rate"])))
