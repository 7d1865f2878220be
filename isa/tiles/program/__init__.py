"""A whole tile program: what is to be computed, by which core, and when the cores must wait for each other."""
