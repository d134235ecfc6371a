"""Where the files that ship with Arqam lie: the starters, their encoder, and what training and scoring read."""

from pathlib import Path

STARTERS_FOLDER = Path(__file__).parent / "starters"
