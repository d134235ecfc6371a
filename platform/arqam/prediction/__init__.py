"""Predicting and splitting with a campaign's model, for commands, pages and the API."""
