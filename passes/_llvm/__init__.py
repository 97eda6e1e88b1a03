"""What the passes that lower to the `llvm` dialect share. No pass can have this name."""
