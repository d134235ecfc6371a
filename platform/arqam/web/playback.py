"""Audio responses. Phones will not play, or seek in, a file that is served without HTTP Range."""

import uuid
from functools import lru_cache

from django.http import Http404, HttpRequest, HttpResponse

from arqam.corpus.models import Clip, Take
from arqam.corpus.takes import files, wav_cache, wavs
from arqam.web import ranges
from recognizer.audio import Audio
from recognizer.audio.wav import to_wav

# A phone asks for one clip several times, and a listener often goes on to the take's other clips.
_RECENT_TAKES = 8


def play_take(request: HttpRequest, take: Take) -> HttpResponse:
    """A take as a levelled WAV, or a denoised one if the address has `?denoised`."""
    try:
        return _ranged(request, _wav(request, take))
    except FileNotFoundError:
        raise Http404 from None


def play_clip(request: HttpRequest, clip: Clip) -> HttpResponse:
    """A clip's span of what `play_take` gives."""
    try:
        return _ranged(request, to_wav(wavs.cut(_wav(request, clip.take), clip.span)))
    except FileNotFoundError:
        raise Http404 from None


def play_audio(request: HttpRequest, audio: Audio) -> HttpResponse:
    """A recording that is no take, as a levelled WAV."""
    return _ranged(request, to_wav(audio))


def _wav(request: HttpRequest, take: Take) -> bytes:
    kind: wav_cache.Kind = "denoised" if "denoised" in request.GET else "levelled"
    return wav_cache.read(take, kind) or _made(take.pk, take.digest, tuple(map(tuple, take.words)), kind)


@lru_cache(_RECENT_TAKES)
def _made(take_id: uuid.UUID, _digest: str, words: tuple[tuple[float, ...], ...], kind: wav_cache.Kind) -> bytes:
    """A WAV from the original. Only a take's row gives these arguments, so a deleted take's is out of reach."""
    original = files.original_audio(take_id)
    return wavs.denoised(original, words) if kind == "denoised" else wavs.levelled(original)


def _ranged(request: HttpRequest, wav: bytes) -> HttpResponse:
    part = ranges.asked_for(request, len(wav))
    if part is None:
        return ranges.unsatisfiable(len(wav))
    headers = {"Content-Type": "audio/wav", "Cache-Control": "private, no-store"}
    return HttpResponse(wav[part.start : part.stop], status=part.status, headers=headers | part.headers)
