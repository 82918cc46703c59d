"""A peer at its defaults on one set: scikit-learn's network (for text, its n-gram pipeline), or LightGBM."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from job import job, timed
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, root_mean_squared_error
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder, StandardScaler

folder = Path(job.folder)
regresses = job.metric == "rmse"


def read(part):
    if job.kind == "vectors":
        return np.load(folder / f"{part}.npy"), (folder / f"{part}-labels.txt").read_text().splitlines()
    frame = pd.read_csv(folder / f"{part}.csv", sep=None, engine="python", skipinitialspace=True)
    x, y = frame.drop(columns=job.targets), frame[job.targets].squeeze("columns")
    return (x.squeeze("columns") if job.kind == "text" else x), y


def encoder(*for_numbers):
    return make_column_transformer(
        (make_pipeline(*for_numbers), make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), make_column_selector(dtype_exclude="number")),
    )


def network():
    if job.kind == "text":
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        return make_pipeline(make_union(words, characters), LogisticRegression(C=10))
    model = MLPClassifier(random_state=0)
    if regresses:
        model = TransformedTargetRegressor(MLPRegressor(random_state=0), transformer=StandardScaler())
    return model if job.kind == "vectors" else make_pipeline(encoder(SimpleImputer(), StandardScaler()), model)


def trees():
    from lightgbm import LGBMClassifier, LGBMRegressor

    model = (LGBMRegressor if regresses else LGBMClassifier)(verbose=-1)
    return make_pipeline(encoder("passthrough"), MultiOutputClassifier(model) if len(job.targets) > 1 else model)


warnings.simplefilter("ignore", ConvergenceWarning)
(x, y), (test_x, test_y) = read("train"), read("test")
model = {"network": network, "trees": trees}[job.model]()
seconds, predicted = timed(lambda: model.fit(x, y).predict(test_x))
score = {
    "accuracy": accuracy_score,
    "rmse": root_mean_squared_error,
    "microF1": lambda *both: f1_score(*both, average="micro"),
}[job.metric]
print(json.dumps({"metric": score(test_y, predicted), "seconds": seconds}))
