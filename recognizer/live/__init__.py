"""Recognise sound as it arrives: each word soon after its end, and the whole string when the speaker stops."""

USUAL_ENCODING = "pcm16"
# People who read digits calmly leave up to 1.6 s between them.
USUAL_PAUSE_SECONDS = 2.0
