"""Kernels for the Ascend vector core."""
