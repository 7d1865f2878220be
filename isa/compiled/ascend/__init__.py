"""AscendC C++: headers whose every call traps to the definitions in `isa/ascendc`."""
