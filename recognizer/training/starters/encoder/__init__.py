"""Distilling our own encoder from Whisper."""
