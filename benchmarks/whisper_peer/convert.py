"""Converts OpenAI's weights for faster-whisper, in int8: `convert.py MODEL REVISION FOLDER PACKAGES`.

It runs in `build/readers`, which has PyTorch, and borrows CTranslate2 from the folder PACKAGES.
"""

import sys


def main(model, revision, folder, packages):
    sys.path.append(packages)
    from ctranslate2.converters import TransformersConverter

    converter = TransformersConverter(model, copy_files=["tokenizer.json"], revision=revision)
    converter.convert(folder, quantization="int8", force=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
