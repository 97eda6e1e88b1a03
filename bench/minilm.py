"""Write a sentence encoder of MiniLM-L6's sizes, with seeded weights, as JAX lowers it."""

from __future__ import annotations

from typing import Any

import jax
import numpy as np

LAYERS, HEADS, WIDTH, INNER, WORDS, POSITIONS, TOKENS = 6, 12, 384, 1536, 30522, 512, 32

_random = np.random.default_rng(0)


def weights(*shape: int) -> Any:
    """JAX traces the model once, and each call becomes one constant."""
    return jax.numpy.asarray(_random.normal(0, 0.02, shape).astype(np.float32))


def dense(x: Any, outputs: int) -> Any:
    return x @ weights(x.shape[-1], outputs) + weights(outputs)


def layer_norm(x: Any) -> Any:
    return jax.nn.standardize(x, epsilon=1e-12) * weights(WIDTH) + weights(WIDTH)


def attention(x: Any) -> Any:
    query, key, value = (dense(x, WIDTH).reshape(*x.shape[:2], HEADS, -1) for _ in range(3))
    scores = jax.numpy.einsum("bqhd,bkhd->bhqk", query, key) / (WIDTH // HEADS) ** 0.5
    mixed = jax.numpy.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), value)
    return dense(mixed.reshape(x.shape), WIDTH)


def encode(tokens: Any) -> Any:
    x = layer_norm(weights(WORDS, WIDTH)[tokens] + weights(POSITIONS, WIDTH)[:TOKENS])
    for _ in range(LAYERS):
        x = layer_norm(x + attention(x))
        x = layer_norm(x + dense(jax.nn.gelu(dense(x, INNER)), WIDTH))
    return x


if __name__ == "__main__":
    print(jax.jit(encode).lower(np.zeros((1, TOKENS), np.int32)).as_text())
