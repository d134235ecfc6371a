"""What the corpus tells the layers above it."""

from django.dispatch import Signal

# Sent with a `campaign`, under its lock, when some of its takes may have been given tombstones of their own.
takes_withdrawn = Signal()
