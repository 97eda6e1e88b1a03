"""The expressions to prove. A new rule needs one that makes it apply; see `expressions.py`."""

from typing import NamedTuple

INTEGERS = ("i1", "i8", "i64", "index", "vector<2xi8>")
FIXED = ("i1", "i8", "i13", "i64", "vector<2xi13>")
FLOATS = ("f8E3M4", "f16", "vector<2xf8E3M4>")
WIDE_FLOATS = ("f16", "bf16", "f32", "f64")

WRAPPING = "addi|subi|muli"
BITWISE = "andi|ori|xori"
DIVISIONS = "divsi|divui|ceildivsi|ceildivui|floordivsi|remsi|remui"
SHIFTS = "shli|shrsi|shrui"
EXTREMES = "maxsi|maxui|minsi|minui"
EXTENDED = "addui_extended|mulsi_extended|mului_extended"
BINARY = "|".join([WRAPPING, BITWISE, DIVISIONS, SHIFTS, EXTREMES])
FLOAT_BINARY = "addf|subf|mulf|divf|maximumf|minimumf|maxnumf|minnumf"
EXTEND = "extsi|extui"
INDEX_CASTS = "index_cast|index_castui"


class Template(NamedTuple):
    text: str
    count: int  # of functions, for each operation and type in the quick mode
    types: tuple = INTEGERS


TEMPLATES = [
    # One operation
    Template(f"({BINARY}|{EXTENDED}|ipowi c c)", 5),
    Template(f"({BINARY}|{EXTENDED} x 0|1|-1)", 4),
    Template(f"({BINARY}|{EXTENDED} c|x x)", 2),
    Template(f"({EXTREMES} x c)", 8),
    Template(f"({EXTENDED} x 0|1)", 3),
    Template("(addui_extended.0|mulsi_extended.0|mului_extended.0 x y)", 1),
    Template(f"(subi|{BITWISE}|{EXTREMES}|cmpi x x)", 1, (*INTEGERS, "tensor<?xi8>")),
    Template("(absi|ctlz|cttz|ctpop c)", 8),
    Template("(cmpi _ _)", 40),
    Template("(cmpi x 0|1)", 30, ("i1", "vector<2xi1>")),
    Template("(select _ _ _)", 30, (*INTEGERS, "f16")),
    Template("(select x 0|1 0|1)", 10),
    Template("(select x 1 0)", 1),
    Template("(select c c c)", 20, ("vector<2xi8>",)),
    Template(f"({EXTEND}|trunci|{INDEX_CASTS}|bitcast c|x)", 8, (*FIXED, "index")),
    # Sums and products
    Template("(addi|subi (addi|subi x c) c)", 32),
    Template("(addi|subi (subi c x) c)", 32),
    Template("(subi c (addi|subi x c))", 32),
    Template("(subi c (subi c x))", 32),
    Template("(muli (muli x c) c)", 16),
    Template("(muli (muli x 64|-64|2|-128) 2|-2|-1|64)", 96, ("i8",)),
    Template("(addi|subi (addi|subi x y) x|y)", 16),
    Template("(addi y (subi x y))", 16),
    Template("(addi y (muli x -1))", 16),
    Template("(addi (muli x -1) y)", 16),
    # With two unknown factors, Z3 needs seconds at 8 bits, and at 64 fails on `divsi`.
    Template("(divsi|divui (muli x y) x|y)", 8, ("i1", "i4")),
    Template("(divsi|divui (muli x 3) 3)", 8),
    # Bits
    Template(f"({BITWISE} ({BITWISE} x y|-1) x|y)", 4),
    Template(f"({BITWISE} x|y ({BITWISE} x y|-1))", 4),
    Template(f"({BITWISE} (extsi x) (extsi y))", 3, FIXED),
    Template(f"({BITWISE} (extui x) (extui y))", 3, FIXED),
    # Comparing and choosing
    Template("(xori (cmpi x y) -1)", 20),
    Template(f"(cmpi ({EXTEND} x) ({EXTEND} y))", 20, FIXED),
    Template(f"(cmpi ({EXTEND} x) 0)", 20, FIXED),
    Template("(select (cmpi x y) x|y x|y)", 30),
    Template("(select z (select z x y) c|z)", 2),
    Template("(select z c|z (select z x y))", 2),
    Template("(select (xori z -1) x y)", 1),
    # Conversions
    Template(f"({EXTEND}|trunci ({EXTEND}|trunci x))", 16, FIXED),
    Template("(trunci (trunci x))", 64, ("i8",)),
    Template("(trunci (shrsi x top))", 16, FIXED),
    Template(f"({INDEX_CASTS} ({INDEX_CASTS}|{EXTEND} x))", 8, (*INTEGERS, "i100")),
    Template("(bitcast (bitcast x))", 4, ("i8", "i16", "f16", "i64")),
    # Floats
    Template(f"({FLOAT_BINARY}|remf c c)", 6, FLOATS),
    Template(f"({FLOAT_BINARY} x c|x)", 28, ("f8E3M4",)),
    Template(f"({FLOAT_BINARY} x 0.0|-0.0|1.0)", 7, FLOATS),
    Template("(cmpf c|x c)", 30, (*WIDE_FLOATS, "f8E3M4")),
    Template("(negf c)", 4, FLOATS),
    Template("(negf (negf x))", 4, FLOATS),
    Template("(mulf|divf (negf x) (negf y))", 1, ("f8E3M4",)),
    Template("(extf|truncf|sitofp|uitofp|bitcast c)", 12, WIDE_FLOATS),
    Template("(fptosi|fptoui c)", 16, ("i1", "i8", "i64")),
    Template("(truncf (extf x))", 16, ("f8E3M4", "f16", "bf16")),
    Template("(extf (truncf x))", 28, ("f16", "f32")),
    Template("(truncf (sitofp|uitofp x))", 8, ("f8E3M4", "f16")),
    Template("(cmpf (sitofp|uitofp x) c)", 60, ("f8E3M4", "f16", "bf16")),
]

# The long mode adds these, and every pair of integer operations, for rules that meet by surprise.
_ANY = f"{BINARY}|{EXTENDED}"
SLOW = [
    Template("(divsi|divui (muli x y) x|y)", 1, ("i8",)),
    Template("(divui (muli x y) x|y)", 1, ("i64", "index")),
    Template(f"({_ANY}|cmpi ({_ANY} _ _) _)", 1, ("i1", "i8")),
    Template(f"({_ANY}|cmpi _ ({_ANY} _ _))", 1, ("i1", "i8")),
    Template(f"({EXTEND}|trunci ({_ANY} _ _))", 1, ("i8", "i13")),
]
