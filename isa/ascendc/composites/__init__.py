"""The high-level calls, each a sequence of basic calls."""
