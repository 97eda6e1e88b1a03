"""Running the passes of a `*-opt` tool, on shards of a module's text."""
