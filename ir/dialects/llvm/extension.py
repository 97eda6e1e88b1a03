"""What the dialect's code is attached to.

An extension notes the module that makes it, which a compiled one cannot show.
"""

from ...declare.extension import DialectExtension

CODE = DialectExtension("llvm")
CODE.allow_inlining()  # `inlining.py` says which calls and functions it takes
