"""What travels with the clips: a datasheet for people, and Croissant metadata for programs."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from django.template.loader import render_to_string

from arqam.corpus.consent import terms
from arqam.corpus.dialects import KNOWN
from arqam.corpus.intake.readers.credits import CREDITS_FILE
from arqam.corpus.models import Consent
from arqam.releases import licences, prompting, shards
from arqam.releases.audio import WrittenClip
from arqam.releases.contents import ClipInfo, Selection
from arqam.releases.folder import ReleaseFolder
from arqam.releases.manifests import croissant
from arqam.releases.manifests.table import COLUMNS, columns_of
from arqam.releases.models import Release
from recognizer.audio import RATE

_HOUR_SECONDS = 3600


def _dialect_title(code: str) -> str:
    return f"{code} ({KNOWN[code].english})" if code in KNOWN else code


_GROUPS: dict[str, Callable[[ClipInfo], str]] = {
    "Split": lambda info: info.speaker.split,
    "Dialect": lambda info: _dialect_title(info.speaker.dialect),
    "Gender": lambda info: info.speaker.gender,
    "Age": lambda info: info.speaker.age_band,
    "Word": lambda info: info.label,
    "Origin": lambda info: "recorded on the site" if info.credit is None else "imported",
    "Approved by": lambda info: info.approved_by,
    "Licence": lambda info: info.licence,
}


@dataclass
class _Tally:
    """Some clips that are alike in every group, and the first of them."""

    example: ClipInfo
    clips: int = 0
    samples: int = 0
    # The ids of those who are known.
    speakers: set[int] = field(default_factory=set)


def _tallies(clips: Iterable[WrittenClip]) -> list[_Tally]:
    """The clips in few enough tallies to be gone through again for each table."""
    tallies: dict[tuple[object, ...], _Tally] = {}
    for info, samples in clips:
        kind = (info.credit, *[group(info) for group in _GROUPS.values()])
        tally = tallies.get(kind) or tallies.setdefault(kind, _Tally(info))
        tally.clips += 1
        tally.samples += samples
        if info.speaker.known:
            tally.speakers.add(info.speaker.pk)
    return list(tallies.values())


def _table(tallies: list[_Tally], group: Callable[[ClipInfo], str]) -> list[dict[str, Any]]:
    """The speakers, clips and hours of each group."""
    members = defaultdict(list)
    for tally in tallies:
        members[group(tally.example)].append(tally)
    return [
        {
            "name": name,
            "speakers": len(set().union(*(tally.speakers for tally in of_group))),
            "clips": sum(tally.clips for tally in of_group),
            "hours": f"{sum(tally.samples for tally in of_group) / RATE / _HOUR_SECONDS:.3f}",
        }
        for name, of_group in sorted(members.items())
    ]


def _in_every_language(consent: Consent) -> tuple[Consent, list[terms.Wording]]:
    return consent, [terms.wording(consent, language) for language in sorted(consent.text)]


def write_datasheet(
    release: Release,
    folder: ReleaseFolder,
    clips: Iterable[WrittenClip],
    tables: dict[str, str],
    selection: Selection,
    *,
    strings: int,
) -> None:
    """Write README.md, the credits and croissant.json. `tables` has the checksum of each split's table."""
    tallies = _tallies(clips)
    examples = [tally.example for tally in tallies]
    of_sources = {info.credit for info in examples if info.credit}
    credits = sorted({line for credit in of_sources for line in credit.splitlines()})
    terms_of_use = [licences.identify(name) for name in sorted({info.licence for info in examples})]
    audio_patterns = shards.audio_patterns(examples)
    columns = columns_of(selection.questions)
    context = {
        "release": release,
        "campaign": release.campaign,
        "audio_patterns": audio_patterns,
        "mfcc_is_sharded": bool(examples[0].mfcc_shard),
        "hub_licences": sorted({licence.hub_id for licence in terms_of_use}),
        "total": _table(tallies, lambda info: "")[0],
        "groups": {title: _table(tallies, group) for title, group in _GROUPS.items()},
        "strings": strings,
        "columns": COLUMNS,
        "questions": columns[len(COLUMNS) :],
        "credits": credits,
        "has_recorded": any(info.credit is None for info in examples),
        "has_imported": any(info.credit is not None for info in examples),
        "prompting": prompting.describe(release.campaign),
        "newest": selection.newest.isoformat(),
        "consents": [_in_every_language(consent) for consent in selection.consents],
    }
    folder.write("README.md", render_to_string("releases/datasheet.md", context).encode())
    folder.write_lines(CREDITS_FILE, credits)
    described = croissant.describe(release, tables, audio_patterns, columns, terms_of_use, credits, selection.newest)
    folder.write_lines("croissant.json", [json.dumps(described, ensure_ascii=False, indent=2)])
