"""MLIR's bytecode, in and out. Nothing imports this until a run meets or asks for bytecode."""
