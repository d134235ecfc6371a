"""What travels with the clips: a datasheet for people, and Croissant metadata for programs."""

import json
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from typing import Any

from django.template.loader import render_to_string

from arqam.corpus.dialects import KNOWN
from arqam.corpus.intake.importing import CREDITS
from arqam.releases.contents import Item
from arqam.releases.folder import ReleaseFolder
from arqam.releases.manifests import COLUMNS
from arqam.releases.models import Release
from arqam.releases.sounds import Written
from recognizer.audio import RATE

# mlcroissant skips a format that it does not know, and the only one that it hands to its audio decoder is the second.
_WAV = ["audio/wav", "audio/mpeg"]
_GROUPS: dict[str, Callable[[Item], str]] = {
    "Split": lambda item: item.voice.split,
    "Dialect": lambda item: f"{code} ({KNOWN[code].english})" if (code := item.voice.dialect) in KNOWN else code,
    "Gender": lambda item: item.voice.gender,
    "Age": lambda item: item.voice.age_band,
    "Word": lambda item: item.label,
    "Origin": lambda item: "recorded on the site" if item.credit is None else "imported",
    "Approved by": lambda item: item.approved_by,
    "Licence": lambda item: item.licence,
}
_CROISSANT_TERMS = (
    "citeAs column equivalentProperty extract field fileProperty fileObject fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate separator source "
    "subField transform"
)


def _tally(clips: list[Written], group: Callable[[Item], str]) -> list[dict[str, Any]]:
    members = defaultdict(list)
    for clip in clips:
        members[group(clip.item)].append(clip)
    return [
        {
            "name": name,
            "speakers": len({clip.item.voice for clip in own if clip.item.voice.known}),
            "clips": len(own),
            "hours": f"{sum(clip.seconds for clip in own) / 3600:.3f}",
        }
        for name, own in sorted(members.items())
    ]


def write_datasheet(
    release: Release, folder: ReleaseFolder, clips: list[Written], tables: dict[str, str], newest: date
) -> None:
    """`tables` has the checksum of each split's table."""
    credits = sorted({line for credit in {clip.item.credit for clip in clips} for line in (credit or "").splitlines()})
    context = {
        "release": release,
        "campaign": release.campaign,
        "splits": list(tables),
        "total": _tally(clips, lambda item: "")[0],
        "groups": {title: _tally(clips, group) for title, group in _GROUPS.items()},
        "columns": COLUMNS,
        "credits": credits,
        "newest": newest.isoformat(),
    }
    folder.write("README.md", render_to_string("releases/datasheet.md", context).encode())
    folder.write_lines(CREDITS, credits)
    described = _croissant(release, tables, sorted({clip.item.licence for clip in clips}), credits, newest)
    folder.write_lines("croissant.json", [json.dumps(described, ensure_ascii=False, indent=2)])


def _croissant(
    release: Release, tables: dict[str, str], licences: list[str], credits: list[str], newest: date
) -> dict[str, Any]:
    name = f"{release.campaign.slug}-v{release.version}"
    distribution, record_sets = [], []
    for split, checksum in tables.items():
        table, audio = f"{split}/metadata.csv", f"{split}-audio-files"
        distribution += [
            _node("cr:FileObject", table, contentUrl=table, encodingFormat="text/csv", sha256=checksum),
            _node("cr:FileSet", audio, includes=f"{split}/audio/*.wav", encodingFormat=_WAV, description="WAV files."),
        ]
        record_sets += _record_sets(split, table, audio)
    return {
        "@context": {
            "@language": "en",
            "@vocab": "https://schema.org/",
            "sc": "https://schema.org/",
            "cr": "http://mlcommons.org/croissant/",
            "rai": "http://mlcommons.org/croissant/RAI/",
            "dct": "http://purl.org/dc/terms/",
            "conformsTo": "dct:conformsTo",
            "data": {"@id": "cr:data", "@type": "@json"},
            "examples": {"@id": "cr:examples", "@type": "@json"},
            "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
            **{term: f"cr:{term}" for term in _CROISSANT_TERMS.split()},
        },
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": name,
        "description": f"{release.campaign}: single spoken words, tagged by dialect and split by speaker.",
        "version": f"{release.version}.0.0",
        "datePublished": newest.isoformat(),
        "inLanguage": release.campaign.language,
        "license": licences,
        "citeAs": " ".join([f"{release.campaign}, version {release.version}.", *credits]),
        "distribution": distribution,
        "recordSet": record_sets,
    }


def _node(kind: str, name: str, **properties: Any) -> dict[str, Any]:
    return {"@type": kind, "@id": name, "name": name, **properties}


def _record_sets(split: str, table: str, audio: str) -> list[dict[str, Any]]:
    """The split's audio files, and its table joined to them by id."""

    def of_file(part: str, **more: Any) -> dict[str, Any]:
        return {"fileSet": {"@id": audio}, "extract": {"fileProperty": part}, **more}

    sounds = f"{split}-audio"
    files = [
        _node(
            "cr:Field",
            f"{sounds}/id",
            dataType="sc:Text",
            source=of_file("filename", transform={"regex": r"(.*)\.wav"}),
        ),
        _node("cr:Field", f"{sounds}/audio", dataType="sc:AudioObject", source=of_file("content", samplingRate=RATE)),
    ]
    columns = [
        _node(
            "cr:Field",
            f"{split}/{column}",
            description=meaning,
            dataType="sc:Float" if column == "seconds" else "sc:Text",
            source={"fileObject": {"@id": table}, "extract": {"column": column}},
            **({"references": {"field": {"@id": f"{sounds}/id"}}} if column == "id" else {}),
        )
        for column, meaning in COLUMNS.items()
    ]
    joined = _node(
        "cr:Field", f"{split}/audio", dataType="sc:AudioObject", source={"field": {"@id": f"{sounds}/audio"}}
    )
    return [
        _node("cr:RecordSet", sounds, key={"@id": f"{sounds}/id"}, field=files),
        _node("cr:RecordSet", split, key={"@id": f"{split}/id"}, field=[*columns, joined]),
    ]
