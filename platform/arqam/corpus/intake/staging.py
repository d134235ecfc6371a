"""The zip that holds an upload's recordings until it is imported, and keeping withdrawn voices out of it.

To redact a zip is to rewrite it without those voices. `arqam.privacy` asks for that, at each withdrawal.
"""

import logging
import math
import secrets
import tempfile
import time
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import translation

from arqam.corpus import campaigns
from arqam.corpus.intake.corrections import withdrawn
from arqam.corpus.intake.inputs.input_files import InputFiles, open_zip
from arqam.corpus.intake.plans import Plan, PlanEntry
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Import, Speaker, Tombstone
from arqam.corpus.takes import copies
from arqam.corpus.takes.submission import usable_audio
from arqam.errors import Refused
from arqam.jobs import loose_files
from recognizer.errors import UnusableAudio

# What a request spends on redaction, before it leaves the rest to a worker.
_REQUEST_SECONDS = 1.0

log = logging.getLogger(__name__)


@contextmanager
def writing(import_id: uuid.UUID, members: Iterable[tuple[str, bytes]]) -> Iterator[loose_files.Hold]:
    """Store a zip under a new key. It is deleted again unless the block commits a `keep`."""
    with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as file:
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in members:
                archive.writestr(name, content)
        file.flush()
        with loose_files.writing(f"imports/{import_id}-{secrets.token_hex(4)}.zip", File(file)) as hold:
            yield hold


def open_staged(job: Import) -> IO[bytes] | None:
    """The job's zip, or None if it has none. The job is read again if a redaction has just replaced the zip."""
    while job.staged_file:
        try:
            return default_storage.open(job.staged_file)
        except FileNotFoundError:
            replaced = Import.objects.filter(pk=job.pk).exclude(staged_file=job.staged_file).first()
            if replaced is None:
                break
            job.staged_file = replaced.staged_file
            job.plan = replaced.plan
    return None


def forget_speaker(speaker: Speaker) -> None:
    """Take a withdrawing speaker out of plans and reports, and have their voice taken out of every staged zip.

    Call it with the campaign locked, before their rows are deleted. It makes no storage call until the commit.
    """
    imported = [alias for alias in (speaker, *speaker.aliases.all()) if alias.source]
    if imported:
        for job in speaker.campaign.imports.iterator(chunk_size=1):
            moved_takes = _remove_from_report(job, imported)
            _remove_from_plan(job, imported, moved_takes)
    redact_on_commit()


def redact_on_commit() -> None:
    """Flag every staged zip, since a withdrawn recording may be staged under any name, in any campaign."""
    if Import.objects.exclude(staged_file="").update(needs_redaction=True):
        transaction.on_commit(redact_promptly)


def redact_promptly() -> None:
    """Redact for as long as a request can spare. What is left, or fails, stays flagged for a worker."""
    try:
        redact_staged(within_seconds=_REQUEST_SECONDS)
    except Exception as error:
        log.warning("A staged zip is left for a worker to redact: %r", error)


def redact_staged(*, within_seconds: float = math.inf) -> None:
    """Rewrite each flagged zip without the voices that were withdrawn. Raises `TimeoutError` when time runs out."""
    deadline = time.monotonic() + within_seconds
    while job := Import.objects.filter(needs_redaction=True).first():
        _redact(job, deadline)


def _remove_from_plan(job: Import, aliases: list[Speaker], moved_takes: list[str]) -> None:
    if not job.plan:
        return
    plan = Plan.from_json(job.plan)
    plan.withdrawn_takes += moved_takes
    for alias in _in_scope(aliases, plan.source_key):
        entries = [entry for entry in plan.entries if entry.is_by(alias)]
        plan.leave_out(entries, names=[alias.name])
    _store_plan(job, plan)


def _remove_from_report(job: Import, aliases: list[Speaker]) -> list[str]:
    """Returns the ids of the takes that a preview would have given to them. It now offers to delete those."""
    if not job.report:
        return []
    report = Report(**job.report)
    # A report that does not say whose names it uses may use anyone's.
    if report.speaker_scope:
        aliases = _in_scope(aliases, report.speaker_scope)
    names = {alias.name for alias in aliases} - {""}
    moved_takes = [take_id for take_id, name in report.moves.items() if name in names and job.plan]
    with translation.override(report.language or None):
        for difference in withdrawn.differences(moved_takes, report.speaker_scope):
            report.add_difference(difference.line, difference.key, *difference.speakers)
    report.forget(names)
    Import.objects.filter(pk=job.pk).update(report=asdict(report))
    return moved_takes


def _in_scope(aliases: list[Speaker], scope: str) -> list[Speaker]:
    return [alias for alias in aliases if alias.source and alias.source.speaker_scope == scope]


def _redact(job: Import, deadline: float) -> None:
    withdrawal_count = Tombstone.objects.count()
    staged = open_staged(job)
    if staged is None:
        Import.objects.filter(pk=job.pk, staged_file=job.staged_file).update(needs_redaction=False)
        return
    with staged:
        files = open_zip(staged)
        plan = Plan.from_json(job.plan)
        _leave_out_withdrawn(job, plan, files, deadline)
        if len(plan.entries) == len(files):
            _finish_redaction(job, plan, None, withdrawal_count)
            return
        with writing(job.pk, _members(files, plan.entries, deadline)) as hold:
            _finish_redaction(job, plan, hold, withdrawal_count)


def _leave_out_withdrawn(job: Import, plan: Plan, files: InputFiles, deadline: float) -> None:
    speakers = SourceSpeakers(job.campaign_id, plan.source_key)
    theirs = []
    for entry, (_name, content) in zip(plan.entries, _members(files, plan.entries, deadline), strict=True):
        if speakers.has_withdrawn(entry) or _was_withdrawn(content):
            theirs.append(entry)
    plan.leave_out(theirs, names=speakers.withdrawn_among(plan.mentioned_speakers))


def _was_withdrawn(content: bytes) -> bool:
    try:
        return copies.was_withdrawn(copies.identify(usable_audio(content)))
    except (UnusableAudio, Refused):
        return False


def _members(files: InputFiles, entries: list[PlanEntry], deadline: float) -> Iterator[tuple[str, bytes]]:
    for entry in entries:
        if time.monotonic() > deadline:
            raise TimeoutError
        file = files[entry.file]
        yield entry.file, file.read_start(file.size)


@transaction.atomic
def _finish_redaction(job: Import, plan: Plan, new_zip: loose_files.Hold | None, withdrawal_count: int) -> None:
    """Store the result, unless the job or the withdrawals have changed since it was worked out."""
    campaigns.lock(job.campaign_id)
    unchanged = Import.objects.filter(pk=job.pk, staged_file=job.staged_file)
    if not unchanged.update(needs_redaction=False):
        return
    if Tombstone.objects.count() != withdrawal_count:
        unchanged.update(needs_redaction=True)
        return
    _store_plan(job, plan)
    if new_zip:
        new_zip.keep()
        unchanged.update(staged_file=new_zip.key)
        loose_files.discard(job.stored_keys)


def _store_plan(job: Import, plan: Plan) -> None:
    Import.objects.filter(pk=job.pk).update(plan=plan.to_json(), total=len(plan.entries))
