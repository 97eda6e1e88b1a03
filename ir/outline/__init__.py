"""A module's text as a tree of operations, for IR in dialects that only a native tool knows.

`reader` finds the operations, `excerpts` writes a module that shows only some of them, and
`fragments` puts pieces of several printed modules together. `weights` moves a model's data
without spelling it out. `loaded` gives such text to Python passes, and `sums` tells what it may
have lost. None of this is for users.
"""
