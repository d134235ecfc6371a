"""Runs faster-whisper on one thread: `transcribe.py MODEL_FOLDER`.

Each line of its input is JSON, with a file's `path` and how many `words` it holds. Each line of its output has the
`text`, and the processor's `seconds` for it.
"""

import json
import sys
import time

# Without it, both sizes write a near miss for most of the validation speakers' digits.
PROMPT = "صفر، واحد، اثنان، ثلاثة، أربعة، خمسة، ستة، سبعة، ثمانية، تسعة."
# No spelling of a digit is longer, and Whisper may ramble on.
MOST_TOKENS_A_WORD = 12


def transcribe(model, path, words):
    segments, _ = model.transcribe(
        path,
        language="ar",
        initial_prompt=PROMPT,
        # Greedy, and once: by default it searches five beams, and tries again when unsure.
        beam_size=1,
        temperature=0,
        without_timestamps=True,
        max_new_tokens=MOST_TOKENS_A_WORD * words,
    )
    return "".join(segment.text for segment in segments).strip()


def main(folder):
    from faster_whisper import WhisperModel

    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=1)
    for line in sys.stdin:
        began = time.process_time()
        text = transcribe(model, **json.loads(line))
        print(json.dumps({"text": text, "seconds": time.process_time() - began}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
