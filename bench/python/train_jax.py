"""JAX with the whole epoch under `jit` and `lax.scan`."""

import os

import jax
import jax.numpy as jnp
import numpy as np
import optax
from job import examples, first_weights, job, report_epochs, time_epochs

# XLA sizes its thread pool by the cores that it may use when it starts, and has no other setting for it.
if job.oneCore:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

x, y = map(jnp.asarray, examples())
activation = getattr(jax.nn, job.activation)
optimizer = getattr(optax, job.optimizer)(job.learningRate)


def mean_loss(layers, x, y, key):
    for index, (weights, bias) in enumerate(layers[:-1]):
        x = activation(x @ weights + bias)
        if job.dropout:
            keep = jax.random.bernoulli(jax.random.fold_in(key, index), 1 - job.dropout, x.shape)
            x = jnp.where(keep, x / (1 - job.dropout), 0)
    weights, bias = layers[-1]
    return optax.softmax_cross_entropy_with_integer_labels(x @ weights + bias, y).mean()


@jax.jit(donate_argnums=0)
def run_epoch(state, x, y, order):
    def step(state, rows):
        layers, moments, key = state
        key, step_key = jax.random.split(key) if job.dropout else (key, key)
        loss, gradients = jax.value_and_grad(mean_loss)(layers, x[rows], y[rows], step_key)
        updates, moments = optimizer.update(gradients, moments)
        return (optax.apply_updates(layers, updates), moments, key), loss * len(rows)

    whole = job.rows - job.rows % job.batchSize
    state, losses = jax.lax.scan(step, state, order[:whole].reshape(-1, job.batchSize))
    state, last = step(state, order[whole:]) if whole < job.rows else (state, 0)
    return state, (losses.sum() + last) / job.rows


layers = [(jnp.asarray(weights), jnp.zeros(weights.shape[1])) for weights in first_weights()]
state = (layers, optimizer.init(layers), jax.random.key(0))
random = np.random.default_rng(0)


def epoch():
    global state
    state, loss = run_epoch(state, x, y, random.permutation(job.rows).astype(np.int32))
    return float(loss)


report_epochs(time_epochs(epoch), "one core" if job.oneCore else "all cores")
