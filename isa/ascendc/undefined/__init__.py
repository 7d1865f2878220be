"""Undefined bits: how they are marked, how the marks flow, and where they came from. Not public."""
