"""The marks by which a tombstone knows a recording that has been deleted.

A take leaves one mark for its exact samples, and one for each landmark: keyed digests of the landmark's keys, then its
short sketch under a keyed pad. Even with the key, that is 256 signs of a random projection, from which no sound or
features can be made.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode

from arqam.privacy import digests

_EXACT_LENGTH = 16
_KEY_LENGTH = 4
_LANDMARK_LENGTH = 60
_KEYS_LENGTH = 16


def of_digest(digest: str) -> str:
    return digests.mark("recording", digest).hex()[:_EXACT_LENGTH]


def of_key(key: int) -> str:
    return urlsafe_b64encode(digests.mark("landmark", str(key))).decode()[:_KEY_LENGTH]


def of_landmark(keys: list[int], short_sketch: bytes) -> str:
    keyed = "".join(map(of_key, keys))
    return keyed + urlsafe_b64encode(_under_pad(keyed, short_sketch)).decode()


def keys_of(mark: str) -> list[str]:
    """What a mark is looked up by. One of no known form has nothing."""
    if len(mark) == _LANDMARK_LENGTH:
        return [mark[start : start + _KEY_LENGTH] for start in range(0, _KEYS_LENGTH, _KEY_LENGTH)]
    return [mark] if len(mark) == _EXACT_LENGTH else []


def short_sketch_of(mark: str) -> bytes:
    return _under_pad(mark[:_KEYS_LENGTH], urlsafe_b64decode(mark[_KEYS_LENGTH:]))


def _under_pad(keyed: str, sketch: bytes) -> bytes:
    """Doing it again undoes it."""
    return bytes(byte ^ pad for byte, pad in zip(sketch, digests.mark("sketch", keyed), strict=True))
