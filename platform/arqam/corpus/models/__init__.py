from arqam.corpus.models.campaigns import Campaign, Consent, Register, ReviewPolicy
from arqam.corpus.models.imports import Import
from arqam.corpus.models.reviews import RejectReason, Review, Vote
from arqam.corpus.models.sources import Source
from arqam.corpus.models.speakers import AgeBand, Gender, Speaker, Split, Tombstone
from arqam.corpus.models.takes import Approver, Clip, ClipFeatures, ClipStatus, Take

__all__ = [
    "AgeBand", "Approver", "Campaign", "Clip", "ClipFeatures", "ClipStatus", "Consent", "Gender", "Import", "Register",
    "RejectReason", "Review", "ReviewPolicy", "Source", "Speaker", "Split", "Take", "Tombstone", "Vote",
]  # fmt: skip
