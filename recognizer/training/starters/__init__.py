"""The recipes that build the files in `recognizer/starters/`."""
