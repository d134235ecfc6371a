"""Making a release: into a folder for the command, or into a stored zip for the site and the API."""

import hashlib
import json
import tempfile
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import Max
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Take
from arqam.corpus.takes import files
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.errors import ErrorCode, Refused
from arqam.jobs import leases, loose_files
from arqam.jobs.batches import batched
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.jobs.progress import Abandoned, ProgressReporter
from arqam.releases import datasheet, notes, prompting, utterances
from arqam.releases.audio import WrittenClips, write_audio
from arqam.releases.contents import REASONS, Selection, gather
from arqam.releases.folder import CHECKSUMS, InZip, OnDisk, ReleaseFolder, Subfolder, WholeRelease
from arqam.releases.manifests import kaldi, lhotse, table
from arqam.releases.models import Format, Release, ReleasedSpeaker
from arqam.storage import scratch
from arqam.storage.databases import one_moment
from arqam.storage.zips import LargeZip

OnProgress = Callable[[int, int], None]

_PERCENT_FOR_CLIPS = 90
_ROWS_PER_QUERY = 500


@transaction.atomic
def request(campaign: Campaign, format: str, *, denoised: bool, mfcc: bool) -> Release:
    """Queue a release to be stored as a zip.

    One that is being made with the same options is returned in place of another.
    """
    campaigns.lock(campaign.pk)
    options = {"format": format, "denoised": denoised, "mfcc": mfcc, "stored": True}
    release = campaign.releases.filter(status__in=UNFINISHED, **options).first() or campaign.releases.create(**options)
    leases.send(release)
    return release


def export(campaign: Campaign, format: str, out: Path, *, denoised: bool, mfcc: bool, on_clip: OnProgress) -> Release:
    """Write a release to the folder `out`, which appears whole or not at all. Raises `Refused`."""
    if out.exists() and not _is_empty_folder(out):
        raise Refused(f"{out} exists and is not an empty folder. A release is never overwritten.")
    out.parent.mkdir(parents=True, exist_ok=True)
    release = Release(campaign=campaign, format=format, denoised=denoised, mfcc=mfcc, stored=False)
    # An empty folder that is already there may be a mount or the working directory, so it is filled and not replaced.
    with scratch.folder_outside(out if out.exists() else out.parent) as partial:
        written = partial / "release"
        written.mkdir()
        clips = _write(release, OnDisk(written), on_clip)
        with transaction.atomic():
            release.status = JobStatus.DONE
            release.finished_at = timezone.now()
            release.save()
            _record(release, clips)
        _move_into_place(written, out)
    return release


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _move_into_place(written: Path, out: Path) -> None:
    if not out.exists():
        written.rename(out)
        return
    # The checksums go last, so a folder that has them is whole.
    for entry in sorted(written.iterdir(), key=lambda entry: entry.name == CHECKSUMS):
        entry.rename(out / entry.name)


def build(release_id: int) -> None:
    """Claim a requested release, and store its zip."""
    with leases.claimed(Release, release_id) as release:
        if release is None:
            return
        progress = ProgressReporter(release)
        try:
            _store(release, lambda done, total: progress.report(percent=_PERCENT_FOR_CLIPS * done // total))
        except Abandoned:
            return
        except Refused as error:
            leases.finish(release, JobStatus.FAILED, error=str(error), error_code=error.code)


def _store(release: Release, on_clip: OnProgress) -> None:
    with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as packed:
        with LargeZip(packed, "w") as archive:
            clips = _write(release, InZip(archive), on_clip)
        size = packed.tell()
        packed.seek(0)
        checksum = hashlib.file_digest(packed, "sha256").hexdigest()
        made = {name: getattr(release, name) for name in ("version", "digest", "clips", "left_out")}
        # A worker that has lost its lease must not write over the file of the one that finished.
        finished = Release.objects.filter(pk=release.pk).exclude(status__in=UNFINISHED)
        with (
            suppress(loose_files.AlreadyNamed),
            loose_files.writing(release.key, File(packed), is_named=finished.exists) as hold,
            transaction.atomic(),
        ):
            campaigns.lock(release.campaign_id)
            if leases.finish(release, percent=100, size_bytes=size, sha256=checksum, **made):
                _record(release, clips)
                hold.keep()


def _withdrawn() -> Refused:
    message = _("A speaker withdrew, or an import changed, while the release was being made. Make it again.")
    return Refused(message, ErrorCode.CONFLICT)


def _write(release: Release, folder: WholeRelease, on_clip: OnProgress) -> WrittenClips:
    """Write every file of a release, and set its version, digest and counts without saving them."""
    ensure_indexed(release.campaign.takes.all())
    with one_moment():
        release.campaign = Campaign.with_deleted.get(pk=release.campaign_id)
        selection = gather(release.campaign)
        strings = replace(selection, clips=utterances.gather(release.campaign, selection.clips), left_out=Counter())
    if not selection.clips:
        causes = "".join(f" {REASONS[reason]}: {count}." for reason, count in selection.left_out.items())
        raise Refused(_("There is no approved clip with a licence to release.") + causes, ErrorCode.NOTHING_TO_RELEASE)
    strings_folder = Subfolder(folder, utterances.FOLDER)
    total = len(selection.clips) + len(strings.clips)
    try:
        clips = write_audio(release, selection, folder, lambda done, _of: on_clip(done, total))
        whole = write_audio(release, strings, strings_folder, lambda done, of: on_clip(total - of + done, total))
    except files.TakeDeleted as error:
        raise _withdrawn() from error
    except FileNotFoundError as error:
        raise Refused(str(error), ErrorCode.MISSING_FILE) from error
    release.clips = len(clips)
    release.left_out = dict(selection.left_out)
    release.digest = _digest(release, selection, strings)
    release.version = _version(release)
    tables = _write_manifests(release, folder, clips)
    _write_manifests(release, strings_folder, whole)
    notes.write_notes(release, folder, clips)
    with translation.override("en"):
        datasheet.write_datasheet(release, folder, clips, tables, selection, strings=len(whole))
    folder.write_checksums()
    return clips


def _write_manifests(release: Release, folder: ReleaseFolder, clips: WrittenClips) -> dict[str, str]:
    """Write each split's table and the format's own lists. Returns the checksum of each table."""
    tables = {}
    for split, in_split in clips.by_split.items():
        tables[split] = table.write_table(folder, split, in_split)
        if release.format == Format.KALDI:
            kaldi.write_kaldi(release, folder, split, in_split)
        elif release.format == Format.LHOTSE:
            lhotse.write_lhotse(release, folder, split, in_split)
    return tables


def _digest(release: Release, selection: Selection, strings: Selection) -> str:
    """Of all that a release says, whatever its format. Equal digests share a version."""
    campaign = release.campaign
    digest = hashlib.sha256(
        repr((sorted(campaign.name.items()), campaign.default_language, campaign.review_policy)).encode()
    )
    digest.update(json.dumps([consent.terms for consent in selection.consents], sort_keys=True).encode())
    digest.update(repr(prompting.describe(campaign)).encode())
    digest.update(repr(table.columns_of(selection.questions)).encode())
    for clip in chain(selection.clips, strings.clips):
        digest.update(repr(clip.digested(campaign.speaker_shift)).encode())
    return digest.hexdigest()


def _version(release: Release) -> int:
    """The version of an earlier release with this digest, or else the next."""
    made = release.campaign.releases.exclude(version=None)
    same = made.filter(digest=release.digest).values_list("version", flat=True).first()
    return same or (made.aggregate(last=Max("version"))["last"] or 0) + 1


def _record(release: Release, clips: WrittenClips) -> None:
    """Store whose clips a release holds. Call inside the transaction that finishes it, which a refusal undoes."""
    campaign = campaigns.lock(release.campaign_id)
    if campaign.releases.filter(version=release.version).exclude(digest=release.digest).exists():
        raise Refused(_("Another release took this version's number meanwhile. Make it again."), ErrorCode.CONFLICT)
    merged_into = dict(campaign.speakers.values_list("pk", "merged_into"))
    for batch in batched(clips, _ROWS_PER_QUERY):
        speaker_of = {clip.info.take: clip.info.speaker.pk for clip in batch}
        expected = {uuid.UUID(bytes=take): merged_into.get(pk) or pk for take, pk in speaker_of.items()}
        if dict(Take.objects.filter(pk__in=expected).values_list("pk", "speaker")) != expected:
            raise _withdrawn()
    rows = (
        ReleasedSpeaker(release=release, speaker_id=speaker_id, clip_ids=[clip.info.id for clip in spoken])
        for speaker_id, spoken in groupby(clips, lambda clip: clip.info.speaker.pk)
    )
    for speakers in batched(rows, _ROWS_PER_QUERY):
        ReleasedSpeaker.objects.bulk_create(speakers)
