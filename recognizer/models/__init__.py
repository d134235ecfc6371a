"""Bundles, and the networks that run from them."""
