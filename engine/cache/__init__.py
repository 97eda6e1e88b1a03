"""The incremental cache: what a pipeline made of an anchor, kept on disk by content."""
