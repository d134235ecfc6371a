"""Which clips are approved with no reviewer."""

import secrets

from arqam.corpus.models import Approver, Campaign, Clip, ClipStatus, ReviewPolicy, Speaker, Split, Take
from recognizer.flags import Flag

_MACHINE_CONFIDENCE = 0.9
_UNSURE_LABEL = {Flag.DOUBTFUL, Flag.OUT_OF_PLACE, Flag.BY_POSITION}


def trusted_on_import(take: Take, speaker: Speaker, clip: Clip) -> bool:
    """`--approve` vouches for the importer's labels. In a note they are the model's, which must not pick its exam."""
    sure = bool(clip.label) and speaker.split == Split.TRAIN and not _UNSURE_LABEL & set(clip.flags)
    return take.already_cut or sure


def approve_without_review(campaign: Campaign, speaker: Speaker, take: Take, clips: list[Clip]) -> None:
    # The model must not choose its own exam, so validation and test speakers always go to a person.
    by_machine = campaign.review_policy == ReviewPolicy.MACHINE and speaker.split == Split.TRAIN
    audited = secrets.randbelow(100) < campaign.audit_percent
    for clip in clips:
        if take.approve_on_arrival and trusted_on_import(take, speaker, clip):
            clip.status, clip.approver = ClipStatus.APPROVED, Approver.IMPORT
        elif by_machine and clip.label and not clip.flags and (clip.confidence or 0) >= _MACHINE_CONFIDENCE:
            if audited:
                clip.audited_label = clip.label
            else:
                clip.status, clip.approver = ClipStatus.APPROVED, Approver.MACHINE
