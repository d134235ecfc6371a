"""`instant`: taught by a few speakers, on harder audio, and its time through the command."""

import csv
import shutil
from dataclasses import dataclass

import numpy as np

from benchmarks.support.common import in_noise, loaded, print_table
from benchmarks.support.scratch import measured, scratch_instance
from recognizer.audio import Audio
from recognizer.models.bundle import DIGITS
from recognizer.models.word_head import WordHead
from recognizer.system import Lesson, Words
from recognizer.systems.instant import Instant
from recognizer.training.augmentation.telephone import telephone_line
from recognizer.training.starters.corpora import UNHEARD_NOISES, read

DRAWS = 30


@dataclass(frozen=True)
class Clips:
    vectors: np.ndarray
    labels: np.ndarray
    speakers: np.ndarray
    # How many times the speaker had said the word before.
    takes: np.ndarray

    def where(self, chosen):
        return Clips(self.vectors[chosen], self.labels[chosen], self.speakers[chosen], self.takes[chosen])

    def by(self, speakers):
        return self.where(np.isin(self.speakers, speakers))


def rows_of(folder):
    with (folder / "metadata.csv").open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


def described(folder):
    rows = rows_of(folder)
    keys = [(row["speaker"], row["label"]) for row in rows]
    return Clips(
        vectors=np.stack([Instant().describe(read(folder / row["file_name"])) for row in rows]),
        labels=np.unique([row["label"] for row in rows], return_inverse=True)[1],
        speakers=np.array([row["speaker"] for row in rows]),
        takes=np.array([keys[:index].count(key) for index, key in enumerate(keys)]),
    )


def fitted(vectors, labels):
    lesson = Lesson(Words(vectors, labels), Words([], labels[:0]), labels.max() + 1)
    return WordHead(*Instant().fit(lesson).arrays)


def accuracy(head, vectors, labels):
    return np.mean(head.scores(vectors).argmax(axis=1) == labels)


def from_few_speakers(clips, test_speakers, count):
    """Scored on the test speakers, or where there are none, on everyone who did not teach."""
    rng = np.random.default_rng(0)
    candidates = np.setdiff1d(clips.speakers, test_speakers)
    shares = {"every take": [], "one take": []}
    for draw in range(DRAWS):
        # Taking the speakers in turn gives each the same part in the average.
        first = candidates[draw % len(candidates)]
        teachers = [first, *rng.choice(np.setdiff1d(candidates, first), count - 1, replace=False)]
        taught = clips.by(teachers)
        asked = clips.by(test_speakers or np.setdiff1d(candidates, teachers))
        one_take = taught.where(taught.takes == rng.integers(taught.takes.max() + 1))
        for name, train in (("every take", taught), ("one take", one_take)):
            shares[name].append(accuracy(fitted(train.vectors, train.labels), asked.vectors, asked.labels))
    return {name: np.mean(values) for name, values in shares.items()}


def new_word_lists(corpora):
    columns = {}
    for corpus in ("english-digits", "arabic-other-words"):
        folder = corpora.root / corpus
        clips = described(folder)
        test_speakers = sorted({row["speaker"] for row in rows_of(folder) if row.get("split") == "test"})
        for count in (1, 3):
            cells = columns.setdefault(f"Speakers: {count}", {})
            for name, share in from_few_speakers(clips, test_speakers, count).items():
                cells[f"`{corpus}`, {name}"] = f"{share:.1%}"
    print_table(columns)


def by_telephone(audio):
    return Audio(telephone_line(audio.samples, "pcm_mulaw", 64_000))


def arabic_digits(corpora):
    def vectors_and_labels(clips):
        vectors = np.stack([Instant().describe(audio) for _, audio in clips])
        return vectors, np.array([int(label) for label, _ in clips])

    head = fitted(*vectors_and_labels(loaded(corpora.digits("train"))))
    test = loaded(corpora.digits("test"))
    sets = {
        "Test speakers, clean": test,
        "Unheard noise, 0 dB": in_noise(test, [corpora.noise(name) for name in UNHEARD_NOISES], 0),
        "Telephone, G.711": [(label, by_telephone(audio)) for label, audio in test],
        "`arabic-digits-wild`": loaded(corpora.wild(calibration=False)),
    }
    shares = {}
    for title, clips in sets.items():
        shares[title] = f"{accuracy(head, *vectors_and_labels(clips)):.1%} of {len(clips)}"
    print_table({"Right": shares})


def through_the_command(corpora):
    """Five speakers' first two takes of each English digit."""
    source = corpora.root / "english-digits"
    with scratch_instance() as instance:
        few = instance.folder / "few"
        for speaker in sorted({row["speaker"] for row in rows_of(source)})[:5]:
            (few / speaker).mkdir(parents=True)
            for file in (source / speaker).glob("?_0[01].flac"):
                shutil.copy(file, few / speaker)
        campaign = ("--campaign", "english")
        instance.output("create_campaign", "english", "--language", "en", "--words", ",".join(DIGITS))
        instance.output("import_corpus", few, "--pattern", "{speaker}/{label}_{}.flac", "--approve", *campaign)
        result, seconds, megabytes = measured(instance, "train", "--model", "instant", *campaign)
        clips = len(list(few.glob("*/*")))
    cells = {"The whole command": f"{seconds} s, {megabytes} MB", "A clip": f"{result['latency_ms']:.1f} ms"}
    print_table({f"`arqam train --model instant`, {clips} clips": cells})


def run(corpora):
    new_word_lists(corpora)
    arabic_digits(corpora)
    through_the_command(corpora)
