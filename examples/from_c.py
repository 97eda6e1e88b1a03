"""From a C file to a transformed module, through LLVM 22's `clang` and `mlir-translate`.

    python examples/from_c.py program.c > program.mlir

`mlir-translate --mlir-to-llvmir` takes the result back to LLVM IR.
"""

from __future__ import annotations

import shutil
import subprocess
import sys

from store_to_load import StoreToLoad

from nestpass.engine import PassManager
from nestpass.ir import Context


def run_tool(name: str, *arguments: str, text: str = "") -> str:
    path = shutil.which(f"{name}-22") or shutil.which(name) or sys.exit(f"{name} is not installed")
    done = subprocess.run([path, *arguments], input=text, stdout=subprocess.PIPE, encoding="utf-8")
    return done.stdout if done.returncode == 0 else sys.exit(f"{name} failed")


def main(source: str) -> None:
    llvm_ir = run_tool("clang", "-O0", "-S", "-emit-llvm", "-o", "-", source)
    text = run_tool("mlir-translate", "--import-llvm", text=llvm_ir)
    module = Context().parse(text, f"{source}.mlir", lazy=True)
    with PassManager() as manager:
        manager.nest("llvm.func").add(StoreToLoad()).add("cse")
        manager.run(module)
    print(module)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit("usage: from_c.py FILE.c"))
