"""scikit-learn's MLPClassifier in float32, with the better of one BLAS thread and all."""

import time
import warnings

import sklearn
from job import examples, first_weights, job, report_epochs
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

PROBE_STEPS = 20

warnings.simplefilter("ignore", ConvergenceWarning)
sklearn.set_config(assume_finite=True)
x, y = examples()


class Network(MLPClassifier):
    """Starts from the other contenders' weights, and notes when each epoch ends."""

    def _initialize(self, *arguments):
        super()._initialize(*arguments)
        for weights, bias, first in zip(self.coefs_, self.intercepts_, first_weights()):
            # For two classes scikit-learn has one logit, which stands for the difference of the two.
            weights[:] = first if first.shape == weights.shape else first[:, 1:] - first[:, :1]
            bias[:] = 0
        self.marks_ = [time.perf_counter()]

    def _update_no_improvement_count(self, *_):
        self.marks_.append(time.perf_counter())


def fit(rows, epochs, threads):
    network = Network(
        job.layers[1:-1],
        activation={"sigmoid": "logistic"}.get(job.activation, job.activation),
        solver=job.optimizer,
        alpha=0,
        momentum=0,
        batch_size=job.batchSize,
        learning_rate_init=job.learningRate,
        max_iter=epochs,
        random_state=0,
    )
    with threadpool_limits(threads):
        network.fit(x[:rows], y[:rows])
    return [(end - start, loss) for start, end, loss in zip(network.marks_, network.marks_[1:], network.loss_curve_)]


probe_rows = max(PROBE_STEPS * job.batchSize, job.layers[-1])
threads = min([1, None], key=lambda threads: fit(probe_rows, 1, threads)[0][0])
report_epochs(fit(job.rows, job.epochs, threads), "one thread" if threads else "all threads")
