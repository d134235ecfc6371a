import numpy as np
import pytest
import soxr
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from arqam.accounts.credentials.keys import create_key
from recognizer.audio import RATE, Audio
from recognizer.training.starters.corpora import read
from tests import sounds

COUNTING = "0 1 2 3 4 5 6 7 8 9"
PREDICT = "/api/v1/predict/"
TRANSCRIBE = "/api/v1/audio/transcriptions"


@pytest.fixture
def api(digits):
    return Client(headers={"Authorization": f"Bearer {create_key('tests')}"})


@pytest.fixture(scope="module")
def note_path(corpora):
    return corpora.root / "voice-notes/calm-s02-01.opus"


@pytest.fixture
def note(note_path):
    return SimpleUploadedFile("note.opus", note_path.read_bytes())


def silence():
    return SimpleUploadedFile("a.wav", sounds.encode(np.zeros(RATE)))


def test_options_count_in_the_form_and_in_the_query(api, note):
    allowed = SimpleUploadedFile("list.txt", "٠١٢٣٤٥٦٧٨٩\r\n5555\r\n".encode("utf-16"))
    answer = api.post(f"{PREDICT}?length=4-10", {"audio": note, "allowed": [allowed, "1,2"], "alternatives": 1}).json()
    assert (answer["text"], answer["unrecognised"]) == (COUNTING, []) and answer["text_confidence"] > 0.95
    assert answer["alternatives"] == [{"text": COUNTING, "confidence": answer["text_confidence"], "breaks": []}]


@pytest.mark.parametrize(("pair", "text"), [((8, 12), COUNTING), ((4, 6), "")])
def test_a_pair_of_lengths_from_openais_client_is_a_range(api, note, pair, text):
    assert api.post(TRANSCRIBE, {"file": note, "length[]": pair}).json() == {"text": text}


def test_bare_samples_are_told_what_they_lack_and_names_take_any_case(api):
    quiet = b"\xff" * 8000
    assert "give their `encoding` and `rate`" in api.post(PREDICT, quiet, "audio/basic").json()["error"]
    assert api.post(f"{PREDICT}?encoding=MuLaw&rate=8000&checksum=Luhn", quiet, "audio/basic").json()["words"] == []


def test_a_batch_refuses_a_string_of_the_wrong_length_and_says_why(api, note):
    counted, silent = api.post(f"{PREDICT}batch/", {"audio": [note, silence()], "length": 4}).json()["results"]
    assert (counted["text"], counted["text_confidence"], len(counted["words"])) == (None, 0, 10)
    assert (counted["alternatives"][0]["text"], counted["alternatives"][0]["breaks"]) == (COUNTING, ["length"])
    assert (silent["text"], silent["alternatives"]) == (None, [])


@pytest.mark.parametrize("content_type", ["audio/ogg", "application/x-www-form-urlencoded"])
def test_the_body_may_be_the_file_itself(api, note, content_type):
    assert api.post(f"{PREDICT}?prefix=01", note.read(), content_type).json()["text"] == COUNTING


@pytest.mark.parametrize("encoding", ["mulaw", "alaw", "pcm16"])
def test_the_body_may_be_a_telephones_bare_samples(api, note_path, encoding):
    narrow = soxr.resample(read(note_path).samples, RATE, 8000)
    data = Audio(narrow).pcm16() if encoding == "pcm16" else sounds.encode(narrow, encoding, f"pcm_{encoding}", 8000)
    answer = api.post(f"{PREDICT}?encoding={encoding}&rate=8000", data, "application/octet-stream").json()
    assert answer["text"] == COUNTING


@pytest.mark.parametrize(
    ("query", "fields", "code", "cause"),
    [
        ("", {"lenght": 4}, "invalid", "lenght: There is no such option. Did you mean length?"),
        ("?sample_rate=8000", {}, "invalid", "sample_rate: There is no such option."),
        ("?length=5", {"length": 4}, "invalid", "length: It is given more than once."),
        ("", {"checksum": "crc"}, "invalid", "checksum: Choose from luhn."),
        ("?encoding=ulaw", {}, "invalid", "encoding: Choose from pcm16, mulaw, alaw."),
        ("", {"length[]": [4, 6, 8]}, "invalid", "length: It is given more than once."),
        ("", {"allowed[]": ["1"] * 1001}, "invalid", "Send a long `allowed` list as one text"),
        ("", {"length": "four"}, "bad_setting", "length:"),
        ("", {"encoding": "mulaw"}, "bad_setting", "rate:"),
        ("", {"allowed": ""}, "bad_setting", "The list is empty."),
        ("?allowed=", {}, "bad_setting", "The list is empty."),
        ("", {"allowed[]": ["", ""]}, "bad_setting", "The list is empty."),
        ("", {"allowed": SimpleUploadedFile("list.txt", b"")}, "bad_setting", "The list is empty."),
        ("", {"allowed": SimpleUploadedFile("list.txt", b"\xc8\xc7")}, "bad_setting", "not text in UTF-8"),
    ],
)
def test_an_option_is_never_ignored(api, query, fields, code, cause):
    response = api.post(PREDICT + query, {"audio": silence(), **fields})
    assert (response.status_code, response.json()["code"]) == (400, code) and cause in response.json()["error"]


@pytest.mark.parametrize(("path", "name"), [(PREDICT, "audio"), (TRANSCRIBE, "file")])
def test_the_schemas_own_examples_make_a_good_request(api, path, name):
    schema = api.get("/api/v1/schema/?format=json").json()
    form = schema["paths"][path]["post"]["requestBody"]["content"]["multipart/form-data"]["schema"]["$ref"]
    fields = schema["components"]["schemas"][form.rpartition("/")[2]]["properties"]
    examples = {key: field.get("default", field.get("example", "string")) for key, field in fields.items()}
    assert api.post(path, examples | {name: silence()}).status_code == 200


def test_openais_list_of_models_has_those_that_transcribe(api):
    listed = api.get("/api/v1/models").json()
    assert listed["object"] == "list"
    assert [model["id"] for model in listed["data"]] == ["whisper-1", "lstm-starter", "whisper-lstm-starter"]
    assert api.get("/api/v1/models/lstm-starter").json() == listed["data"][1]
    assert api.get("/api/v1/models/whisper-1.5").json()["error"]["code"] == "not_found"
    unknown = api.get("/api/v1/models/whisper-2")
    assert (unknown.status_code, unknown.json()["error"]["code"]) == (404, "unknown_model")


def test_a_transcription_is_the_string_or_else_empty(api, note):
    form = {"file": note, "model": "whisper-1", "language": "ar", "temperature": 0}
    assert api.post(TRANSCRIBE, form).json() == {"text": COUNTING}
    note.seek(0)
    refused = api.post(TRANSCRIBE, form | {"response_format": "verbose_json", "length": 4}).json()
    assert (refused["text"], refused["words"], refused["segments"]) == ("", [], [])
    assert (refused["language"], refused["alternatives"][0]["breaks"]) == ("arabic", ["length"])


@pytest.mark.parametrize(
    ("fields", "status", "code", "param"),
    [
        ({"response_format": "srt"}, 400, "invalid", "response_format"),
        ({"stream": "true"}, 400, "invalid", "stream"),
        ({"length": "0"}, 400, "bad_setting", "length"),
        ({"model": "whisper-2"}, 404, "unknown_model", None),
        ({"prompt": "x" * 5000}, 413, "too_large", None),
    ],
)
def test_a_transcriptions_errors_have_openais_shape(api, settings, fields, status, code, param):
    settings.MAX_BODY_BYTES = settings.MAX_AUDIO_BYTES = 4000
    short = SimpleUploadedFile("a.wav", sounds.encode(np.zeros(400)))
    response = api.post(TRANSCRIBE, {"file": short, **fields})
    error = response.json()["error"]
    assert (response.status_code, error["code"], error["param"]) == (status, code, param)
    assert error["type"] == "invalid_request_error" and error["message"]
