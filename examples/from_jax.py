"""From a JAX function to a transformed StableHLO module.

python examples/from_jax.py
"""

from __future__ import annotations

import jax
import jax.numpy as jnp

from nestpass.engine import PassManager, PassState
from nestpass.ir import Context, Operation


@jax.jit
def swish(x: jax.Array) -> jax.Array:
    return x / (1 + jnp.exp(-x))


@jax.jit
def layer(weights: jax.Array, x: jax.Array) -> jax.Array:
    return swish(weights @ x) + jnp.tanh(weights @ x).T.T


def drop_double_transposes(op: Operation, state: PassState) -> None:
    """Bypass a transpose that undoes another. `cse` then removes what is left unused."""
    for outer in op.walk():
        inner = outer.operands[0].defining_op if outer.name == "stablehlo.transpose" else None
        if inner is not None and inner.name == outer.name:
            first, second = (each.attributes["permutation"].values for each in (inner, outer))
            if [first[axis] for axis in second] == list(range(len(first))):
                outer.result.replace_all_uses_with(inner.operands[0])
                outer.erase()


def main() -> None:
    weights, x = jnp.ones((4, 8)), jnp.ones((8, 2))
    layer(weights, x).block_until_ready()  # JAX now has threads, so workers are not forked
    lowered = layer.lower(weights, x).compiler_ir("stablehlo")
    # nestpass reads StableHLO in generic form.
    text = lowered.operation.get_asm(print_generic_op_form=True)
    module = Context().parse(text, "layer.mlir")
    # A module this small would run serially if no executor were named.
    with PassManager(executor="process", jobs=2) as manager:
        manager.nest("func.func").add(drop_double_transposes).add("cse")
        manager.run(module)
    print(module)


if __name__ == "__main__":  # workers import this file
    main()
