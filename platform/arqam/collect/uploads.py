"""What the pages that take a sound file say about it."""

from django.conf import settings

from recognizer.audio.decoding import SUFFIXES


def upload_context() -> dict[str, object]:
    # iPhones grey out Voice Memos, MP3 and WAV files unless their extensions are listed (WebKit bug 242110).
    accept = ",".join([*SUFFIXES, "audio/*", "video/*"])
    return {"accept": accept, "megabytes": settings.MAX_AUDIO_BYTES // 2**20}
