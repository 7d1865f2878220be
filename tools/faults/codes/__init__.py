"""One module for each finding code, named after it.

Its docstring has three paragraphs: the fault in one line, the rule, and why hardware hides it. `faulty` draws the code,
`repaired` draws nothing, and `EXAMPLE` says how to run them.
"""
