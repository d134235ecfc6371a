"""Training taggers and systems. Keras loads with `network`, `export` and the modules that import them."""
