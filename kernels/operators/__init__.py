"""The host side of each operator: it checks the operands, makes the output and picks the machine's kernel."""
