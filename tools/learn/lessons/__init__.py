"""One module for each lesson. Its docstring is the text, and `LESSON` holds the rest."""
