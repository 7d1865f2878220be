"""A run as one offline web page, and runs and vectors in notebooks.

capture.py turns a window of a run into plain data, packing.py compresses it to fit, and page.py joins it to static/.
"""
