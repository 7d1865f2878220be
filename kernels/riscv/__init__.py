"""Kernels for RISC-V Vector. Each takes pointers and counts, as its C twin would, and works at any VLEN."""
