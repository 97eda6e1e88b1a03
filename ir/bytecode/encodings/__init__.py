"""How dialects encode their attributes and types. An entry may always be its text instead.

A module is named after its dialect. It has `read_attribute` and `read_type`, which get an
`EntryReader` and the code that begins the entry, and give `None` for a code that they do not know.
"""
