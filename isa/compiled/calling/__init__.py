"""Calling a compiled function from Python."""
