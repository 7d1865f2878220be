"""Writes the part of kernel_operator.h that follows from the tables of `isa/ascendc`."""
