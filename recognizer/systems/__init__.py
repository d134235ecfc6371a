"""The models that hear one word at a time, one to a file. What they share is in `parts`."""
