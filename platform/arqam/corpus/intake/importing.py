"""Planning an import and carrying it out, through the same pipeline as a speaker's take."""

import hashlib
import time
import uuid
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from arqam.corpus import campaigns, marks, review_queue
from arqam.corpus.errors import Refused, explain
from arqam.corpus.intake import plans, tables, whatsapp
from arqam.corpus.intake.folders import Folder
from arqam.corpus.intake.plans import Entry, Plan
from arqam.corpus.intake.second_core import second_core
from arqam.corpus.live import cutting_model, load_model
from arqam.corpus.models import Approver, Campaign, ClipStatus, Source, Speaker, Take, Tombstone
from arqam.corpus.processing import process_take
from arqam.corpus.review.approval import trusted_on_import
from arqam.corpus.submission import store_original, store_take, usable_audio
from arqam.corpus.takes import copies
from arqam.jobs import leases
from arqam.jobs.models import JobStatus
from recognizer.errors import UnusableAudio

# Its lines go with the source into every release.
CREDITS = "credits.txt"

_WORTH_A_SECOND_CORE = 200


@dataclass
class Report:
    imported: int = 0
    already_there: int = 0
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class _Withdrawn(Exception):
    pass


def make_plan(
    campaign: Campaign, folder: Folder, *, name: str, identity: str, pattern: str = "", licence: str = ""
) -> Plan:
    """Imports with the same `identity` are one source, and share their speakers."""
    plan = Plan(name[:200], hashlib.sha256(identity.encode(errors="replace")).hexdigest(), licence=licence)
    credits = [name for name in folder if name.rpartition("/")[2] == CREDITS]
    plan.credit = "\n".join(tables.as_text(name, folder[name].read(2**20)).strip() for name in credits).replace(
        "\0", ""
    )
    if pattern:
        described = plans.from_pattern(folder, pattern, plan)
    elif not any(name.lower().endswith(tables.SUFFIXES) and "metadata" in name for name in folder) and (
        chat := whatsapp.find_chat(folder)
    ):
        described = whatsapp.from_chat(folder, chat, plan)
    else:
        described = plans.from_tables(folder, plan)
    plans.fill(plan, campaign, described)
    if not plan.entries and not plan.problems:
        raise Refused(_("There are no recordings to import."))
    return plan


def carry_out(
    campaign: Campaign, folder: Folder, plan: Plan, *, approve: bool, on_entry: Callable[[], object]
) -> Report:
    """Safe to repeat: what is there already is left alone, and what was cut short is finished."""
    if model := cutting_model(campaign):
        load_model(model)
    source = _source(campaign, plan)
    report = Report(problems=list(plan.problems), notices=list(plan.notices))
    handed_over, left_out = [], 0
    with second_core() if len(plan.entries) >= _WORTH_A_SECOND_CORE else nullcontext() as hand_over:
        for number, entry in enumerate(plan.entries):
            try:
                data = folder[entry.file].read(settings.MAX_AUDIO_BYTES)
                take, is_new = _take_for(entry, data, source, approve=approve)
            except _Withdrawn:
                left_out += 1
            except (Refused, UnusableAudio) as error:
                cause = explain(error.code) if isinstance(error, UnusableAudio) else error
                report.problems.append(f"{entry.place}: {cause}")
            else:
                # Storing is a third of the work. A speaker's first take stays here, so that splits follow the table.
                if hand_over and is_new and number % 3 and take.speaker.split:
                    hand_over(take.pk)
                    handed_over.append((take.pk, entry))
                else:
                    _conclude(take, entry, report, is_new=is_new, approve=approve)
            on_entry()
    for take_id, entry in handed_over:
        for take in Take.objects.filter(pk=take_id):
            _conclude(take, entry, report, is_new=True, approve=approve)
    if left_out:
        message = _("Recordings left out because their speakers have withdrawn: %(count)d.")
        report.notices.append(message % {"count": left_out})
    if not source.licence and not all(entry.licence for entry in plan.entries):
        report.notices.append(_("No licence is recorded for this source. An admin can add one on the campaign's page."))
    return report


def _source(campaign: Campaign, plan: Plan) -> Source:
    defaults = {"name": plan.source_name, "licence": plan.licence, "credit": plan.credit}
    source, _created = Source.objects.get_or_create(campaign=campaign, key=plan.source_key, defaults=defaults)
    if source.blocked:
        raise Refused(_("This source has been blocked."))
    if plan.licence and source.licence not in ("", plan.licence):
        message = _(
            "This source was imported under the licence “%(licence)s”. Give it a new source name to use another."
        )
        raise Refused(message % {"licence": source.licence})
    if plan.licence and not source.licence:
        source.licence = plan.licence
        source.save()
    return source


def _take_for(entry: Entry, data: bytes, source: Source, *, approve: bool) -> tuple[Take, bool]:
    """The take, and whether it is new."""
    audio = usable_audio(data)
    identity = copies.identify(audio)
    if copies.was_withdrawn(source.campaign, identity):
        raise _Withdrawn
    with store_original(uuid.uuid4(), data) as original, transaction.atomic():
        campaigns.lock(source.campaign_id)
        same_sound = copies.takes_with_sound(source.campaign_id, identity)
        speaker = _speaker_for(entry, source, same_sound)
        if take := next((one for one in same_sound if one.speaker_id == speaker.pk), None):
            return take, False
        take = store_take(
            speaker, original, audio, source=source, prompt=entry.prompt, approve_on_arrival=approve,
            already_cut=len(entry.prompt) == 1, licence=entry.licence, machine_labelled=entry.machine_labelled,
        )  # fmt: skip
    return take, True


def _speaker_for(entry: Entry, source: Source, same_sound: list[Take]) -> Speaker:
    """Clips with no named speaker get a stand-in for each dialect."""
    named = source.speakers.filter(name=entry.speaker)
    if speaker := (named if entry.speaker else named.filter(dialect=entry.dialect)).first():
        return speaker.merged_into or speaker
    # Keyed, so that a tombstone recognises a name without holding it.
    identity = repr((source.campaign_id, source.key, entry.speaker, "" if entry.speaker else entry.dialect))
    public_id = uuid.UUID(bytes=marks.mark("speaker", identity)[:16])
    if Tombstone.objects.filter(speaker_id=public_id).exists():
        raise _Withdrawn
    # The same name with the same recording is the same person, imported before from another place.
    twin = next((take.speaker for take in same_sound if entry.speaker and take.speaker.name == entry.speaker), None)
    speaker = source.speakers.create(
        campaign=source.campaign, public_id=public_id, name=entry.speaker, known=bool(entry.speaker), merged_into=twin,
        split="" if twin else entry.split, dialect=entry.dialect, gender=entry.gender if entry.speaker else "",
        age_band=entry.age_band if entry.speaker else "",
    )  # fmt: skip
    return twin or speaker


def _see_through(take: Take) -> None:
    """A running server, or an earlier import that was killed, may hold the take until its lease ends."""
    while take.unfinished:
        process_take(take.pk)
        take.refresh_from_db(fields=["status", "error_code", "needs_review"])
        if take.unfinished:
            leases.give_up_exhausted(Take.objects.filter(pk=take.pk))
            time.sleep(0.5)


def _conclude(take: Take, entry: Entry, report: Report, *, is_new: bool, approve: bool) -> None:
    _see_through(take)
    if take.status != JobStatus.DONE:
        report.problems.append(f"{entry.place}: {explain(take.error_code)}")
        return
    if take.prompt != entry.prompt:
        message = _("The same recording is already in the corpus, labelled “%(label)s”.")
        report.problems.append(f"{entry.place}: " + message % {"label": " ".join(take.prompt)})
        return
    if entry.split and take.speaker.split != entry.split:
        notice = _("Speaker %(speaker)s stays in the split they already have.") % {"speaker": entry.speaker}
        report.notices += [notice] if notice not in report.notices else []
    if approve and not is_new:
        _approve_pending(take)
    report.imported += is_new
    report.already_there += not is_new


@transaction.atomic
def _approve_pending(take: Take) -> None:
    """Importing again with `--approve` approves what nobody has looked at."""
    if take.needs_review and not take.reviews.exists():
        trusted = [
            clip.pk
            for clip in take.clips.filter(status=ClipStatus.PENDING)
            if trusted_on_import(take, take.speaker, clip)
        ]
        take.clips.filter(pk__in=trusted).update(status=ClipStatus.APPROVED, approver=Approver.IMPORT)
        review_queue.refresh(take.id)
