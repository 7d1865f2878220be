"""What a run with `record="values"` keeps of each call, and how a debugger gets the rest back. Not public."""
