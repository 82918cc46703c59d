"""Writes the seeded workbook and photos, and reads them with pandas and with Pillow."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from job import job, timed


def write_workbook():
    import pandas as pd

    frame = pd.read_csv(job.csv, nrows=job.rows)
    frame["joined"] = pd.Timestamp("2024-01-01") - pd.to_timedelta(frame["tenure_days"], "D")
    frame.to_excel(job.path, index=False, engine="openpyxl")


def write_photos():
    """Crops of the two photographs that come with scikit-learn, with grain for the detail that enlarging lacks."""
    from PIL import Image
    from sklearn.datasets import load_sample_images

    random = np.random.default_rng(0)
    grain = random.normal(0, 3, (job.height, job.width, 1))
    for label, scene in enumerate(load_sample_images().images):
        Path(job.path, str(label)).mkdir(parents=True, exist_ok=True)
        for at in range(job.count // 2):
            left, top = random.integers(0, [160, 67])
            crop = Image.fromarray(scene[top : top + 360, left : left + 480]).resize((job.width, job.height))
            photo = Image.fromarray(np.clip(np.array(crop) + grain, 0, 255).astype("u1"))
            photo.save(Path(job.path, str(label), f"{at}.jpg"), quality=85)


def read_workbook():
    import pandas as pd

    __import__({"calamine": "python_calamine"}.get(job.engine, job.engine))
    seconds, frame = timed(lambda: pd.read_excel(job.path, engine=job.engine))
    return {"seconds": seconds, "rows": len(frame), "mean": frame[job.column].mean()}


def read_photos():
    from PIL import Image, ImageOps

    Image.init()

    def read(path):
        image = Image.open(path)
        if job.tuned:
            image.draft("RGB", (2 * job.width, 2 * job.height))
        ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(image.resize((job.width, job.height), Image.Resampling.BOX))

    def read_all():
        paths = sorted(Path(job.path).glob("*/*.jpg"))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.stack(list((pool.map if job.tuned else map)(read, paths)))

    seconds, pixels = timed(read_all)
    return {"seconds": seconds, "rows": len(pixels), "mean": pixels.mean()}


WORK = {work.__name__: work for work in [write_workbook, write_photos, read_workbook, read_photos]}
print(json.dumps(WORK[job.work]()))
