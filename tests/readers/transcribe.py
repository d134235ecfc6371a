"""Calls the transcription route with OpenAI's own package, and prints what it made of the answers."""

import json
import sys
from pathlib import Path

import openai

base_url, key, path = sys.argv[1:]


def connect(api_key=key):
    return openai.OpenAI(base_url=base_url, api_key=api_key, max_retries=0, _strict_response_validation=True)


def transcribe(api_key=key, **options):
    client = connect(api_key)
    try:
        return client.audio.transcriptions.create(**{"file": Path(path), "model": "whisper-1", **options})
    except openai.APIStatusError as error:
        return [type(error).__name__, error.code, error.param]


verbose = transcribe(response_format="verbose_json", timestamp_granularities=["word", "segment"], language="ar")
answers = {
    "json": transcribe().text,
    "text": transcribe(response_format="text"),
    "words": [[word.word, word.start, word.end] for word in verbose.words],
    "segments": [segment.text for segment in verbose.segments],
    "duration": verbose.duration,
    "allowed": transcribe(extra_body={"allowed": ["0123456789", "1234"]}).text,
    "refused": transcribe(extra_body={"length": 4}).text,
    "models": [connect().models.retrieve(model.id).id for model in connect().models.list()],
    "errors": [
        transcribe(api_key="wrong"),
        transcribe(model="whisper-2"),
        transcribe(file=("notes.wav", b"Just some words.")),
        transcribe(response_format="vtt"),
    ],
}
print(json.dumps(answers))
