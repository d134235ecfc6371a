"""How each format lists a release's clips. Paths start at the release's folder, so that it can be moved."""
