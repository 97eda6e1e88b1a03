"""Write 600 seeded `gpu.module`s of fused float arithmetic, and a host that launches them."""

from __future__ import annotations

import random
from collections.abc import Iterator

MODULES, OPERATIONS = 600, 200
BUFFER = "memref<?xf32>"
BUFFERS = f"%x: {BUFFER}, %y: {BUFFER}"


def kernel(number: int, rng: random.Random) -> Iterator[str]:
    """Each thread computes one element. Each operation uses the last value and a recent one."""
    yield f"""  gpu.module @fused{number} {{
    gpu.func @kernel({BUFFERS}) kernel {{
      %block = gpu.block_id x
      %width = gpu.block_dim x
      %thread = gpu.thread_id x
      %start = arith.muli %block, %width : index
      %i = arith.addi %start, %thread : index
      %0 = memref.load %x[%i] : {BUFFER}
      %1 = memref.load %y[%i] : {BUFFER}"""
    for n in range(2, OPERATIONS):
        name, other = rng.choice(["addf", "mulf", "subf"]), rng.randrange(max(n - 16, 0), n)
        yield f"      %{n} = arith.{name} %{n - 1}, %{other} : f32"
    yield f"""      memref.store %{OPERATIONS - 1}, %y[%i] : {BUFFER}
      gpu.return
    }}
  }}"""


def module() -> Iterator[str]:
    rng = random.Random(0)
    yield "module attributes {gpu.container_module} {"
    for number in range(MODULES):
        yield from kernel(number, rng)
    yield f"  func.func @host({BUFFERS}, %blocks: index, %threads: index) {{"
    yield "    %one = arith.constant 1 : index"
    for number in range(MODULES):
        yield (
            f"    gpu.launch_func @fused{number}::@kernel blocks in (%blocks, %one, %one)"
            f" threads in (%threads, %one, %one) args(%x : {BUFFER}, %y : {BUFFER})"
        )
    yield "    return\n  }\n}"


if __name__ == "__main__":
    print(*module(), sep="\n")
