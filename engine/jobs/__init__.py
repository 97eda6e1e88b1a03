"""What is handed out to workers and what comes back. Nothing here knows what a task does."""
