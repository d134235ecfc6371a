"""From a voice note and its prompt to labelled clips."""
