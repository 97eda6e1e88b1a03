"""Files that replay a run: IR, and the pipeline to run on it."""
