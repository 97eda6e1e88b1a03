"""The property layout of each operation is the one in the code that MLIR 22 has generated."""

import re
from pathlib import Path

import pytest
from support import llvm_tool

from nestpass.ir import Context
from nestpass.ir.bytecode.properties import OPTIONAL, REQUIRED, SIZES, layout_of
from nestpass.ir.core import op_kind

NAME = re.compile(r'\nclass (\w+) : public ::mlir::Op<.*?StringLiteral\("([^"]+)"\)', re.S)
WRITER = re.compile(r"void (\w+)::writeProperties\(.*?\n}\n\n(?=[^ \n])", re.S)
FIELD = re.compile(
    r"write(Optional)?Attribute\(prop\.(\w+)\)|propStorage = prop\.(\w+);.*?writer\.(write\w+)",
    re.S,
)
STORED = {"writeVarInt": "number", "writeOwnedBool": "flag", "writeSparseArray": SIZES}


def fields_in(code, version):
    """A size is written twice in the code: as an attribute before version 6, and natively since."""
    fields = []
    for optional, attribute, name, call in FIELD.findall(code):
        if attribute:
            fields.append((attribute, OPTIONAL if optional else REQUIRED))
        elif call == "writeAttribute":
            fields += [(name, REQUIRED)] if version < 6 else []
        elif call != "writeSparseArray" or version >= 6:
            is_optional = re.search(rf"prop\.{name};\s*\S*\(propStorage.has_value", code)
            fields.append((name, "optional number" if is_optional else STORED[call]))
    return fields


def test_every_layout_is_mlirs():
    headers = Path(llvm_tool("mlir-opt")).resolve().parent.parent / "include" / "mlir"
    if not headers.is_dir():
        pytest.skip("MLIR's headers are not installed (libmlir-22-dev)")
    context, count, wrong = Context(), 0, []
    for path in headers.rglob("*.cpp.inc"):
        code = path.read_text(encoding="utf-8")
        if "::writeProperties(" not in code:
            continue
        names = dict(NAME.findall(Path(str(path).replace(".cpp.", ".h.")).read_text("utf-8")))
        for found in WRITER.finditer(code):
            definition = op_kind(context, names[found[1]]).definition
            for version in () if definition is None else (5, 6):
                count += 1
                if layout_of(definition, version) != fields_in(found[0], version):
                    wrong.append((definition.name, version))
    assert count > 2500 and wrong == []
