"""Making a release: into a folder for the command, or into a stored zip for the site and the API."""

import hashlib
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import Max
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign
from arqam.corpus.takes import files
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.errors import ErrorCode, Refused
from arqam.jobs import leases, loose_files
from arqam.jobs.models import UNFINISHED, JobStatus
from arqam.jobs.progress import Abandoned, ProgressReporter
from arqam.releases import datasheet, manifests
from arqam.releases.contents import REASONS, Contents, gather
from arqam.releases.folder import CHECKSUMS, ReleaseFolder
from arqam.releases.models import Release, ReleasedSpeaker
from arqam.releases.sounds import Written, write_sounds
from arqam.storage import scratch

OnProgress = Callable[[int, int], None]

_PERCENT_FOR_CLIPS = 90
_READABLE_FILE = 0o100644 << 16


@transaction.atomic
def request(campaign: Campaign, format: str, *, denoised: bool, mfcc: bool) -> Release:
    """One that is being made with the same options is returned in place of another."""
    campaigns.lock(campaign.pk)
    options = {"format": format, "denoised": denoised, "mfcc": mfcc, "stored": True}
    release = campaign.releases.filter(status__in=UNFINISHED, **options).first() or campaign.releases.create(**options)
    leases.send(release)
    return release


def export(campaign: Campaign, format: str, out: Path, *, denoised: bool, mfcc: bool, on_clip: OnProgress) -> Release:
    """`out` appears whole or not at all."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise Refused(f"{out} exists and is not an empty folder. A release is never overwritten.")
    out.parent.mkdir(parents=True, exist_ok=True)
    release = Release(campaign=campaign, format=format, denoised=denoised, mfcc=mfcc, stored=False)
    # An empty folder that is already there may be a mount or the working directory, so it is filled and not replaced.
    with scratch.folder_outside(out if out.exists() else out.parent) as partial:
        (written := partial / "release").mkdir()
        clips = _write(release, ReleaseFolder(written), on_clip)
        with transaction.atomic():
            release.status, release.finished_at = JobStatus.DONE, timezone.now()
            release.save()
            _record(release, clips)
        _move_into_place(written, out)
    return release


def _move_into_place(written: Path, out: Path) -> None:
    if not out.exists():
        written.rename(out)
        return
    # The checksums go last, so a folder that has them is whole.
    for entry in sorted(written.iterdir(), key=lambda entry: entry.name == CHECKSUMS):
        entry.rename(out / entry.name)


def build(release_id: int) -> None:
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
        with scratch.folder() as partial:
            folder = ReleaseFolder(partial)
            clips = _write(release, folder, on_clip)
            _pack(folder, packed)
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


def _pack(folder: ReleaseFolder, packed: IO[bytes]) -> None:
    with zipfile.ZipFile(packed, "w") as archive:
        for name in folder.names():
            entry = zipfile.ZipInfo(name)
            entry.file_size = (folder.root / name).stat().st_size
            entry.external_attr = _READABLE_FILE
            with (folder.root / name).open("rb") as file, archive.open(entry, "w") as member:
                shutil.copyfileobj(file, member)


def _withdrawn() -> Refused:
    return Refused(_("A speaker withdrew while the release was being made. Make it again."), ErrorCode.CONFLICT)


def _write(release: Release, folder: ReleaseFolder, on_clip: OnProgress) -> list[Written]:
    ensure_indexed(release.campaign.takes.all())
    with transaction.atomic():
        release.campaign = campaigns.lock(release.campaign_id)
        contents = gather(release.campaign)
    if not contents.items:
        causes = "".join(f" {REASONS[reason]}: {count}." for reason, count in contents.left_out.items())
        raise Refused(_("There is no approved clip with a licence to release.") + causes, ErrorCode.NOTHING_TO_RELEASE)
    try:
        clips = write_sounds(release, contents, folder, on_clip)
    except files.TakeDeleted as error:
        raise _withdrawn() from error
    except FileNotFoundError as error:
        raise Refused(str(error), ErrorCode.MISSING_FILE) from error
    release.clips, release.left_out, release.digest = len(clips), dict(contents.left_out), _digest(release, contents)
    release.version, tables = _version(release), {}
    for split, grouped in groupby(clips, lambda clip: clip.item.voice.split):
        own = list(grouped)
        tables[split] = manifests.write_table(folder, split, own)
        manifests.write_manifests(release, folder, split, own)
    with translation.override("en"):
        datasheet.write_datasheet(release, folder, clips, tables, contents.newest)
    return clips


def _digest(release: Release, contents: Contents) -> str:
    campaign = release.campaign
    digest = hashlib.sha256(repr((campaign.name_ar, campaign.name_en, campaign.review_policy)).encode())
    for item in contents.items:
        digest.update(repr((*item.voice, *item[1:])).encode())
    return digest.hexdigest()


def _version(release: Release) -> int:
    made = release.campaign.releases.exclude(version=None)
    same = made.filter(digest=release.digest).values_list("version", flat=True).first()
    return same or (made.aggregate(last=Max("version"))["last"] or 0) + 1


def _record(release: Release, clips: list[Written]) -> None:
    """Inside the transaction that finishes the release, which a refusal undoes."""
    campaign = campaigns.lock(release.campaign_id)
    if campaign.releases.filter(version=release.version).exclude(digest=release.digest).exists():
        raise Refused(_("Another release took this version's number meanwhile. Make it again."), ErrorCode.CONFLICT)
    present = set(campaign.speakers.values_list("pk", flat=True))
    for speaker, own in groupby(clips, lambda clip: clip.item.voice.key):
        if speaker not in present:
            raise _withdrawn()
        ReleasedSpeaker.objects.create(release=release, speaker_id=speaker, clip_ids=[clip.item.id for clip in own])
