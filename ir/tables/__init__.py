"""Tables: dialects as plain data, and the declarations that are built from them on first use."""
