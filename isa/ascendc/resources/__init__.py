"""Pipes, queues and buffers. Each module's `__all__` becomes part of `lanescope.isa.ascendc`."""
