"""The public corpora behind the starters, and which parts of them are kept out of training."""

import csv
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from recognizer.audio import Audio, Floats
from recognizer.audio.decoding import decode
from recognizer.training.examples import Example

# Every fourth of the twenty command words, in alphabetical order.
UNHEARD_WORDS = frozenset({"direction", "move", "previous", "send", "zoom out"})
UNHEARD_NOISES = ("boiler", "train")
WILD_SPEAKER = "wild"


def read(path: Path) -> Audio:
    return decode(path.read_bytes())


@dataclass(frozen=True)
class Corpora:
    root: Path

    def _rows(self, corpus: str) -> list[dict[str, str]]:
        with (self.root / corpus / "metadata.csv").open(encoding="utf-8", newline="") as table:
            return list(csv.DictReader(table))

    def _example(self, corpus: str, row: dict[str, str], label: str | None) -> Example:
        return Example(label, row.get("speaker", WILD_SPEAKER), partial(read, self.root / corpus / row["file_name"]))

    def digits(self, split: str) -> list[Example]:
        rows = [row for row in self._rows("arabic-digits") if row["split"] == split]
        return [self._example("arabic-digits", row, row["label"]) for row in rows]

    def other_words(self, split: str, *, unheard: bool) -> list[Example]:
        rows = [row for row in self._rows("arabic-other-words") if row["split"] == split]
        chosen = [row for row in rows if (row["label"] in UNHEARD_WORDS) == unheard]
        return [self._example("arabic-other-words", row, None) for row in chosen]

    def wild(self, *, calibration: bool) -> list[Example]:
        """Every fifth row calibrates; the others are scored on, or trained on."""
        rows = [row for index, row in enumerate(self._rows("arabic-digits-wild")) if (index % 5 == 0) == calibration]
        return [self._example("arabic-digits-wild", row, row["label"]) for row in rows]

    def noise(self, name: str) -> Floats:
        return read(self.root / "noise" / f"{name}.flac").samples

    def training_noises(self, *, rooms: bool) -> list[Floats]:
        """The rooms were recorded with the wild corpus. The others are listed thrice to hold their own against them."""
        names = sorted(path.stem for path in (self.root / "noise").glob("*.flac") if path.stem not in UNHEARD_NOISES)
        general = [self.noise(name) for name in names if not name.startswith("room")]
        return general * 3 + [self.noise(name) for name in names if rooms and name.startswith("room")]
