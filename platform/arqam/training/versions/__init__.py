"""Stored models, and which of them is live."""
