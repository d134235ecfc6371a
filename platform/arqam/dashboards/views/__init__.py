"""Requests, forms, redirects and downloads."""
