"""A second RVV, written from the specification in Python integers and fractions, one element at a time.

It shares no code with Lanescope. Set LANESCOPE_EFFORT=50 to try fifty times as many examples.
"""
