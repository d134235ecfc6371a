"""Making varied training audio from clean clips. `strings` applies the other modules in order.

Samples are at 16 kHz, and power spectra have shape (frames, 201). A constant that is a pair is the range of a uniform
draw, and a spread is the standard deviation of a normal one.
"""
