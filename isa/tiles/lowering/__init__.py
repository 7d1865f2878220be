"""One tile on one core: the AscendC calls that load it, compute on it and store it."""
