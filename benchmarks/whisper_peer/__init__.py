"""faster-whisper, run as a process in `build/faster-whisper`, which `make bench` makes."""

import hashlib
import json
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

REVISIONS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}

_HERE = Path(__file__).parent
_BUILD = _HERE.parents[1] / "build"
_ENVIRONMENT = _BUILD / "faster-whisper"


def converted(size):
    """The folder of a model, which is made from OpenAI's weights on first use."""
    folder = _ENVIRONMENT / size
    # The converter writes this file last.
    if not (folder / "tokenizer.json").exists():
        packages = next(_ENVIRONMENT.glob("lib/*/site-packages"))
        arguments = [f"openai/whisper-{size}", REVISIONS[size], folder, packages]
        subprocess.run([_BUILD / "readers/bin/python", _HERE / "convert.py", *arguments], check=True)
    return folder


@contextmanager
def running(size):
    """Gives a function from a file and its number of words to the text, and the processor's seconds for it."""
    command = [_ENVIRONMENT / "bin/python", _HERE / "transcribe.py", converted(size)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield partial(_ask, process)


def _ask(process, path, words):
    print(json.dumps({"path": str(path), "words": words}), file=process.stdin, flush=True)
    answer = json.loads(process.stdout.readline())
    return answer["text"], answer["seconds"]


def kept_transcripts(size, transcribe, clips):
    """The text of each clip of one word. They are kept until the peer's options change, so a stopped run resumes."""
    options = hashlib.sha256((_HERE / "transcribe.py").read_bytes()).hexdigest()[:8]
    file = converted(size).with_name(f"{size}-{options}.json")
    texts = json.loads(file.read_text()) if file.exists() else {}
    keys = [hashlib.sha256(clip.read_bytes()).hexdigest() for clip in clips]
    for key, clip in zip(keys, clips, strict=True):
        if key not in texts:
            texts[key], _ = transcribe(clip, 1)
            file.write_text(json.dumps(texts))
    return [texts[key] for key in keys]
