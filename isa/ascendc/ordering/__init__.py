"""Race detection: `pipe-race` within a block and `core-overlap` between blocks, decided by happens-before order."""
