"""Operand shapes: masks, repeats, strides and overlap, handled once for all vector calls. Not public."""
