"""Input and output files, and many of them as one job."""
