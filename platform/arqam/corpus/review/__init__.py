"""Deciding which clips enter the corpus."""
