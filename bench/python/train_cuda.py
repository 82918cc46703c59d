"""Eager PyTorch on a GPU in true float32: resident tensors, a fused optimizer, and no wait inside an epoch."""

import torch
import torch.nn.functional as F
from job import examples, first_weights, job, report_epochs, time_epochs

torch.set_float32_matmul_precision("highest")
# Handing each backward pass to the device's own thread costs small steps much, and gains one GPU nothing.
torch.autograd.set_multithreading_enabled(False)
torch.manual_seed(0)
device = torch.device(job.device)
x, y = (torch.from_numpy(values).to(device) for values in examples())
y = y.long()
activation = getattr(torch, job.activation)
layers = [(torch.tensor(w.T.copy(), device=device), torch.zeros(w.shape[1], device=device)) for w in first_weights()]
kind = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[job.optimizer]
optimizer = kind([part.requires_grad_() for layer in layers for part in layer], lr=job.learningRate, fused=True)


def epoch():
    total = torch.zeros((), device=device)
    for rows in torch.randperm(job.rows, device=device).split(job.batchSize):
        values = x.index_select(0, rows)
        for layer in layers[:-1]:
            values = activation(F.linear(values, *layer))
        loss = F.cross_entropy(F.linear(values, *layers[-1]), y.index_select(0, rows))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total.add_(loss.detach(), alpha=len(rows))
    return total.item() / job.rows


report_epochs(time_epochs(epoch), torch.cuda.get_device_name() if device.type == "cuda" else "on the CPU")
