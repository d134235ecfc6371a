"""Audio responses. Phones will not play, or seek in, a file that is served without HTTP Range."""

from http import HTTPStatus

from django.http import Http404, HttpRequest, HttpResponse
from werkzeug.http import parse_range_header

from arqam.corpus.models import Clip, Take
from arqam.corpus.takes import files, wav_cache, wavs
from recognizer.audio import Audio
from recognizer.audio.wav import to_wav


def _wav(request: HttpRequest, take: Take) -> bytes:
    kind: wav_cache.Kind = "denoised" if "denoised" in request.GET else "levelled"
    if cached := wav_cache.read(take, kind):
        return cached
    original = files.original_audio(take.pk)
    return wavs.denoised(original, take.words) if kind == "denoised" else wavs.levelled(original)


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


def _ranged(request: HttpRequest, wav: bytes) -> HttpResponse:
    """The one range of bytes that was asked for, or else the whole file."""
    headers = {"Content-Type": "audio/wav", "Accept-Ranges": "bytes", "Cache-Control": "private, no-store"}
    range_header = parse_range_header(request.headers.get("Range"))
    if range_header is None or len(range_header.ranges) != 1:
        return HttpResponse(wav, headers=headers)
    byte_range = range_header.range_for_length(len(wav))
    if byte_range is None:
        headers = {"Content-Range": f"bytes */{len(wav)}"}
        return HttpResponse(status=HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, headers=headers)
    start, stop = byte_range
    headers["Content-Range"] = str(range_header.to_content_range_header(len(wav)))
    return HttpResponse(wav[start:stop], status=HTTPStatus.PARTIAL_CONTENT, headers=headers)
