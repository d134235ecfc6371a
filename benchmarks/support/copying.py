"""Copying an instance's takes, with their clips, features, fingerprints and files. Run inside `arqam shell`."""

import random
import shutil
import uuid
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max

from arqam.corpus.models import Clip, ClipFeatures, FingerprintKey, Speaker, StoredFingerprint, Take
from arqam.corpus.takes import files
from arqam.storage.databases import insert_rows


class Copier:
    """Copies some rows of a table again and again, each time under new ids."""

    def __init__(self, rows):
        self.model = rows.model
        self.rows = list(rows.values())
        self.id = rows.model._meta.pk.attname
        self.last_id = None if self.model is Take else self.model.objects.aggregate(last=Max("pk"))["last"]

    def copy(self, **changes):
        """Each change is a function of the old value. Returns each row's new id by its old."""
        copies = [row | {name: change(row[name]) for name, change in changes.items()} for row in self.rows]
        if self.id not in changes:
            for row in copies:
                self.last_id += 1
                row[self.id] = self.last_id
        insert_rows(self.model, (row.values() for row in copies), "default", list(copies[0]))
        return {old[self.id]: new[self.id] for old, new in zip(self.rows, copies, strict=True)}


@transaction.atomic
def copy_takes(wanted_clips, *, rows_only=False):
    """Each copy is by a new speaker of the same split, or a release would leave it out. Returns the approved clips.

    With `rows_only` the copies have no features, fingerprints or files.
    """
    Clip.objects.exclude(label="").update(status="approved", approver="import")
    real = list(Take.objects.exclude(imported_by=None).values_list("pk", flat=True))
    speakers = Copier(Speaker.objects.filter(takes__in=real).distinct())
    takes = Copier(Take.objects.filter(pk__in=real))
    clips = Copier(Clip.objects.filter(take__in=real).order_by("pk"))
    features = Copier(ClipFeatures.objects.filter(clip__take__in=real))
    fingerprints = Copier(StoredFingerprint.objects.filter(take__in=real))
    keys = Copier(FingerprintKey.objects.filter(fingerprint__take__in=real))
    approved = Clip.objects.filter(status="approved")
    rng = random.Random(0)
    for _round in range((wanted_clips - approved.count()) // approved.filter(take__in=real).count()):
        speaker_ids = speakers.copy(public_id=lambda _: uuid.uuid4(), name=lambda _: uuid.uuid4().hex)
        take_ids = takes.copy(
            id=lambda _: uuid.uuid4(),
            imported_by_id=lambda _: None,
            speaker_id=speaker_ids.get,
            digest=lambda _: uuid.uuid4().hex[:16],
        )
        clip_ids = clips.copy(take_id=take_ids.get)
        if rows_only:
            continue
        features.copy(clip_id=clip_ids.get)
        fingerprint_ids = fingerprints.copy(take_id=take_ids.get)
        keys.copy(fingerprint_id=fingerprint_ids.get, key=lambda key: key ^ rng.getrandbits(24))
        for old, new in take_ids.items():
            _copy_file(files.key(old), files.key(new))
    return approved.count()


def _copy_file(key, new_key):
    target = Path(default_storage.path(new_key))
    target.parent.mkdir(exist_ok=True)
    shutil.copyfile(default_storage.path(key), target)
