"""pandas with scikit-learn's ColumnTransformer: encodes a whole file, or predicts one raw row."""

import json
import statistics
import warnings

import numpy as np
import pandas as pd
from job import job, timed
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

encoder = make_column_transformer(
    (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
    (OneHotEncoder(handle_unknown="ignore", dtype=np.float32), make_column_selector(dtype_exclude="number")),
)


def encode():
    frame = pd.read_csv(job.path, engine=job.engine)
    return encoder.fit_transform(frame.drop(columns=job.target)).shape


def predict_one_row():
    warnings.simplefilter("ignore", ConvergenceWarning)
    frame = pd.read_csv(job.path)
    labels = frame.pop(job.target)
    pipeline = make_pipeline(encoder, MLPClassifier(job.hidden, random_state=0)).fit(frame, labels)
    calls = [timed(lambda: pipeline.predict(pd.DataFrame([job.row]))[0]) for _ in range(200)]
    return {"seconds": statistics.median(seconds for seconds, _ in calls), "prediction": calls[0][1]}


if hasattr(job, "row"):
    print(json.dumps(predict_one_row()))
else:
    seconds, (rows, columns) = timed(encode)
    print(json.dumps({"seconds": seconds, "rows": rows, "columns": columns}))
