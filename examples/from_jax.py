"""From a JAX function to a transformed StableHLO module. Run it as a script."""

from __future__ import annotations

import jax
import jax.numpy as jnp
from transposes import drop_double_transposes

from nestpass.engine import PassManager
from nestpass.ir import Context


@jax.jit
def swish(x: jax.Array) -> jax.Array:
    return x / (1 + jnp.exp(-x))


@jax.jit
def layer(weights: jax.Array, x: jax.Array) -> jax.Array:
    return jnp.add(swish(weights @ x), jnp.tanh(weights @ x).T.T)


def main() -> None:
    weights, x = jnp.ones((4, 8)), jnp.ones((8, 2))
    layer(weights, x).block_until_ready()  # JAX now has threads, so workers are spawned
    module = Context().parse(layer.lower(weights, x).as_text(), "layer.mlir")
    # A module this small would run serially if no executor were named.
    with PassManager(executor="process", jobs=2, verbose=True) as manager:
        manager.nest("func.func").add(drop_double_transposes).add("cse")
        manager.run(module)
    print(module)


if __name__ == "__main__":
    main()
