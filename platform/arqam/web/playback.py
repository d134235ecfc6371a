"""Audio responses. Phones will not play, or seek in, a file that is served without HTTP Range."""

from django.http import Http404, HttpRequest, HttpResponse
from werkzeug.http import parse_range_header

from arqam.corpus.models import Clip, Take
from arqam.corpus.takes import files
from recognizer.audio.wav import to_wav


def _kind(request: HttpRequest) -> files.Kind:
    return "denoised.wav" if "denoised" in request.GET else "levelled.wav"


def play_take(request: HttpRequest, take: Take) -> HttpResponse:
    try:
        return _ranged(request, files.read(take.id, _kind(request)))
    except FileNotFoundError:
        raise Http404 from None


def play_clip(request: HttpRequest, clip: Clip) -> HttpResponse:
    try:
        return _ranged(request, to_wav(files.read_span(clip.take_id, clip.span, _kind(request))))
    except FileNotFoundError:
        raise Http404 from None


def _ranged(request: HttpRequest, wav: bytes) -> HttpResponse:
    headers = {"Content-Type": "audio/wav", "Accept-Ranges": "bytes", "Cache-Control": "private, no-store"}
    asked = parse_range_header(request.headers.get("Range"))
    if asked is None or len(asked.ranges) != 1:
        return HttpResponse(wav, headers=headers)
    if (part := asked.range_for_length(len(wav))) is None:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{len(wav)}"})
    headers["Content-Range"] = str(asked.to_content_range_header(len(wav)))
    return HttpResponse(wav[part[0] : part[1]], status=206, headers=headers)
