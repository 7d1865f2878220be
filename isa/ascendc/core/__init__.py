"""What every call stands on: core state, memory, argument kinds and the table of calls. Not public."""
