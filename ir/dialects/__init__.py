"""The stock dialects. Each module declares one as `DIALECT`, and is imported on first use."""
