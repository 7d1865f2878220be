"""Where a run's cycles went and what to change. It reads only the trace, so a saved run profiles like a fresh one."""
