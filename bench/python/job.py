"""What the Python peers share: the job that the harness passes, its data, the first weights and the timing."""

import json
import sys
import time
from types import SimpleNamespace

import numpy as np

job = SimpleNamespace(**json.loads(sys.argv[1]))


def examples():
    x, y = np.load(job.x, mmap_mode="r")[: job.rows], np.load(job.y)[: job.rows]
    return np.array(x, np.float32) / np.float32(255 if x.dtype == np.uint8 else 1), y


def first_weights():
    shapes = list(zip(job.layers, job.layers[1:]))
    parts = np.split(np.fromfile(job.weights, np.float32), np.cumsum([inputs * outputs for inputs, outputs in shapes]))
    return [part.reshape(shape) for part, shape in zip(parts, shapes)]


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def time_epochs(epoch):
    """`epoch` shuffles, trains and returns the mean loss."""
    return [timed(epoch) for _ in range(job.epochs)]


def report_epochs(epochs, setting):
    history = [{"seconds": seconds, "loss": float(loss)} for seconds, loss in epochs]
    print(json.dumps({"history": history, "setting": setting}))
