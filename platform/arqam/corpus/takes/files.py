"""What is kept of a take's sound: the original, untouched, and each clip's MFCCs. `wavs.py` makes the rest."""

import io
import uuid

import numpy as np
from django.core.files.storage import default_storage

from arqam.corpus.models import Take
from recognizer.audio import Audio
from recognizer.audio.decoding import decode


class TakeDeleted(FileNotFoundError):
    """The take's row is gone as well as its file, so its speaker has withdrawn and nothing was lost."""


def key(take_id: uuid.UUID) -> str:
    """The original's name in storage."""
    return f"takes/{take_id.hex[:2]}/{take_id.hex}.original"


def read(take_id: uuid.UUID) -> bytes:
    """The original, in one request. Raises `TakeDeleted`, or `FileNotFoundError` if storage has lost it."""
    try:
        with default_storage.open(key(take_id)) as file:
            return file.read()
    except FileNotFoundError:
        if not Take.objects.filter(pk=take_id).exists():
            raise TakeDeleted(f"Take {take_id} has been deleted.") from None
        raise FileNotFoundError(f"Storage has lost the recording {key(take_id)}. Restore it from a backup.") from None


def original_audio(take_id: uuid.UUID) -> Audio:
    """The take as it was sent, decoded."""
    # It was within the limit when accepted, even if the limit has been lowered since.
    return decode(read(take_id), max_seconds=np.inf)


def pack_mfcc(mfcc: np.ndarray) -> bytes:
    """MFCCs as they are stored: a `.npy` file in half precision."""
    buffer = io.BytesIO()
    np.save(buffer, mfcc.astype(np.float16))
    return buffer.getvalue()
