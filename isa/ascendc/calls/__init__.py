"""The calls, a family to a module. Each module's `__all__` becomes part of `lanescope.isa.ascendc`."""
