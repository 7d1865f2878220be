"""The cycle models of RVV cores."""
