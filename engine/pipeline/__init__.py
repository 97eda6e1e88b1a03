"""What users build: passes, their options, pipelines of them, and the registry of names."""
