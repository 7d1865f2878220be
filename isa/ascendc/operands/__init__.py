"""Tensors, parameter structs and enums. Each module's `__all__` becomes part of `lanescope.isa.ascendc`."""
