"""CatBoost at its defaults on one table, or a linear SVM on one set of texts."""

import json

import pandas as pd
from job import job, timed
from sklearn.metrics import accuracy_score, log_loss, root_mean_squared_error

frames = [pd.read_csv(file, keep_default_na=job.peer == "catboost") for file in job.files]
y, test_y = (frame.pop(job.target) for frame in frames)


def catboost():
    from catboost import CatBoostClassifier, CatBoostRegressor

    for name in getattr(job, "dates", []):
        for frame in frames:
            dates = pd.to_datetime(frame[name]).dt
            frame[name] = dates.date.map(lambda date: date.toordinal())
            frame[f"{name} month"], frame[f"{name} weekday"] = dates.month, dates.weekday
    words = frames[0].select_dtypes(exclude="number").columns
    categories = list({*words, *getattr(job, "codes", [])})
    for frame in frames:
        frame[categories] = frame[categories].astype(object).fillna("").astype(str)
    regresses = job.task == "regress"
    model = (CatBoostRegressor if regresses else CatBoostClassifier)(
        cat_features=categories, verbose=False, allow_writing_files=False
    )
    model.fit(frames[0], y)
    if regresses:
        return {"error": root_mean_squared_error(test_y, model.predict(frames[1]))}
    return {"error": log_loss(test_y, model.predict_proba(frames[1]), labels=model.classes_)}


def svm():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    texts, test_texts = (frame.squeeze("columns") for frame in frames)
    # In Chinese, a single character is a word.
    shortest = 1 if texts.str.contains("[\u4e00-\u9fff]").mean() > 0.5 else 2
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(shortest, 5), sublinear_tf=True)
    model = make_pipeline(make_union(words, characters), LinearSVC(C=0.5)).fit(texts, y)
    return {"accuracy": accuracy_score(test_y, model.predict(test_texts))}


seconds, metrics = timed({"catboost": catboost, "sklearn": svm}[job.peer])
print(json.dumps({**metrics, "seconds": seconds}))
