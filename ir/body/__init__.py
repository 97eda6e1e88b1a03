"""Bodies in flat forms, which cost nothing until touched and can cross to a worker."""
