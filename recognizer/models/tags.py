"""The tagger's output: for each 20 ms step, a tag and, inside a word, its position in that word."""

STEP_SECONDS = 0.02

SILENCE, OTHER, FIRST_WORD = 0, 1, 2

# The beginning, middle and end of a word. They separate a word said twice with no pause.
POSITIONS = 3


def tag_count(words: int) -> int:
    return FIRST_WORD + words
