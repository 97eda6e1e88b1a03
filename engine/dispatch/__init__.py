"""Who runs a job's tasks: the cache, then the check, then placement on an executor."""
