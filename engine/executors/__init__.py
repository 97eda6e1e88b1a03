"""The executors: threads, processes, a cluster or the user's pool. They know jobs, not passes."""
