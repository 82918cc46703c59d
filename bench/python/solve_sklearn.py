"""LogisticRegression on steepest's features: how far the two optima are apart, and how soon it gets to its own."""

import json

import numpy as np
from job import job, timed
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression


def stored(name):
    return np.load(f"{job.prefix}-{name}.npy")


def solve(tolerance):
    seconds, model = timed(lambda: LogisticRegression(tol=tolerance, max_iter=10_000).fit(x, y))
    return seconds, model.predict_proba(x).ravel()


shape, values, y = (job.rows, job.columns), stored("values").astype(np.float64), stored("y")
x = csr_matrix((values, stored("indices"), stored("offsets")), shape) if job.sparse else values.reshape(shape)
seconds, optimum = solve(1e-10)
# It is timed at the loosest tolerance that brings it as near its own optimum as steepest has to be.
for tolerance in (1e-4, 1e-5, 1e-6, 1e-7, 1e-8):
    sooner, probabilities = solve(tolerance)
    if np.abs(probabilities - optimum).max() <= job.within:
        seconds = sooner
        break
print(json.dumps({"seconds": seconds, "difference": np.abs(stored("probabilities") - optimum).max()}))
