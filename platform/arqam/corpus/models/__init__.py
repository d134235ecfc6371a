from arqam.corpus.models.campaigns import Campaign, Consent, Register, ReviewPolicy
from arqam.corpus.models.fingerprints import FingerprintKey, SharedSound, StoredFingerprint
from arqam.corpus.models.imports import Import
from arqam.corpus.models.reviews import RejectReason, Review, Vote
from arqam.corpus.models.sources import Source
from arqam.corpus.models.speakers import AgeBand, Gender, Speaker, Split, Tombstone, TombstoneKey
from arqam.corpus.models.takes import Approver, Clip, ClipFeatures, ClipStatus, Take

__all__ = [
    "AgeBand",
    "Approver",
    "Campaign",
    "Clip",
    "ClipFeatures",
    "ClipStatus",
    "Consent",
    "FingerprintKey",
    "Gender",
    "Import",
    "Register",
    "RejectReason",
    "Review",
    "ReviewPolicy",
    "SharedSound",
    "Source",
    "Speaker",
    "Split",
    "StoredFingerprint",
    "Take",
    "Tombstone",
    "TombstoneKey",
    "Vote",
]
