"""PyTorch with resident tensors, a fused optimizer and flushed denormals, in the quickest of its settings."""

import itertools
import time

import torch
import torch.nn.functional as F
from job import examples, first_weights, job, report_epochs, time_epochs

PROBE_SECONDS = 0.08

torch.set_flush_denormal(True)
torch.manual_seed(0)
x, y = map(torch.from_numpy, examples())
y = y.long()
activation = getattr(torch, job.activation)


def start(products):
    """A fresh network's training step. MKL, the default, leaves AVX-512 unused on AMD; oneDNN does not."""
    layers = [(torch.from_numpy(w.T.copy()), torch.zeros(w.shape[1])) for w in first_weights()]
    parameters = [parameter.requires_grad_() for layer in layers for parameter in layer]
    kind = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[job.optimizer]
    optimizer = kind(parameters, lr=job.learningRate, fused=True)

    def linear(x, layer):
        return F.linear(x.to_mkldnn(), *layer).to_dense() if products == "oneDNN" else F.linear(x, *layer)

    def step(rows):
        values = x.index_select(0, rows)
        for layer in layers[:-1]:
            values = activation(linear(values, layer))
            if job.dropout:
                values = F.dropout(values, job.dropout)
        loss = F.cross_entropy(linear(values, layers[-1]), y.index_select(0, rows))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item() * len(rows)

    return step


def batches():
    return torch.randperm(job.rows).split(job.batchSize)


def step_seconds(setting):
    threads, products = setting
    torch.set_num_threads(threads)
    step, times = start(products), []
    for rows in itertools.cycle(batches()[:-1] or batches()):
        began = time.perf_counter()
        step(rows)
        times.append(time.perf_counter() - began)
        if len(times) > 3 and sum(times[1:]) > PROBE_SECONDS:
            return sorted(times)[len(times) // 2]


libraries = ["default", "oneDNN"] if torch.backends.mkldnn.is_available() else ["default"]
threads, products = min(itertools.product({1, torch.get_num_threads()}, libraries), key=step_seconds)
torch.set_num_threads(threads)
step = start(products)
epochs = time_epochs(lambda: sum(map(step, batches())) / job.rows)
report_epochs(epochs, f"{threads} thread(s), {products} products")
