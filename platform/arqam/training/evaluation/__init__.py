"""Scoring a model on speakers that it has never heard."""
