"""Reading ELF files and their debug information."""
