"""From sources to a static ELF file."""
