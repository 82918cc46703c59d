"""Checks each NAME.onnx in the current folder, runs it on the columns in NAME.json, and prints the outputs."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

TYPES = {"tensor(double)": np.float64, "tensor(float)": np.float32, "tensor(string)": object}

results = {}
for path in Path().glob("*.onnx"):
    onnx.checker.check_model(str(path), full_check=True)
    session = onnxruntime.InferenceSession(str(path))
    cells = json.loads(path.with_suffix(".json").read_text("utf8"))
    metadata = session.get_modelmeta().custom_metadata_map
    columns = {column["input"]: column["name"] for column in json.loads(metadata["columns"])}
    columns |= {name: name for name in cells if name.endswith(" flag")}
    # NumPy reads null as NaN.
    feeds = {port.name: np.array(cells[columns[port.name]], TYPES[port.type]) for port in session.get_inputs()}
    outputs = zip(session.get_outputs(), session.run(None, feeds))
    results[path.stem] = {"metadata": metadata, **{port.name: values.tolist() for port, values in outputs}}
print(json.dumps(results))
