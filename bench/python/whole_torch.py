"""A whole PyTorch process: reads MNIST, trains by the quickest recipe that we know to reach 98.3%, and tests."""

import gzip
import json
import math
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from job import job

HIDDEN, BATCH, PEAK_RATE, WARMUP, SMOOTHING, DECAY = 256, 128, 0.01, 0.1, 0.1, 0.05


def read(pattern, offset):
    path = next(path for path in sorted(Path(job.folder).rglob(pattern)) if path.is_file())
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return torch.from_numpy(np.frombuffer(content, np.uint8, offset=offset).copy())


def part(name):
    return read(f"{name}-images*", 16).view(-1, 784), read(f"{name}-labels*", 8).long()


def logits(pixels):
    x = pixels / 255
    x = first(x.to_mkldnn()).to_dense() if job.oneDnn else first(x)
    return second(x.relu())


torch.set_flush_denormal(True)
torch.manual_seed(0)
x, y = part("train")
first, second = torch.nn.Linear(784, HIDDEN), torch.nn.Linear(HIDDEN, 10)
optimizer = torch.optim.AdamW([*first.parameters(), *second.parameters()], weight_decay=DECAY, fused=True)
steps = job.epochs * math.ceil(len(x) / BATCH)
batches = (rows for _ in range(job.epochs) for rows in torch.randperm(len(x)).split(BATCH))
for step, rows in enumerate(batches):
    optimizer.param_groups[0]["lr"] = PEAK_RATE * min((step + 1) / steps / WARMUP, (1 - step / steps) / (1 - WARMUP))
    optimizer.zero_grad()
    F.cross_entropy(logits(x.index_select(0, rows)), y[rows], label_smoothing=SMOOTHING).backward()
    optimizer.step()

x, y = part("t10k")
with torch.no_grad():
    print(json.dumps({"test": {"accuracy": (logits(x).argmax(1) == y).sum().item() / len(y)}}))
