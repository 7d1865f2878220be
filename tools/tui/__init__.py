"""The terminal application behind `lanescope debug`. It only draws: the `Debugger` does the stepping."""
