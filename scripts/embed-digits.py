"""Writes src/data/digits/pixels.ts from the copy of the UCI digits that ships inside scikit-learn."""

import pathlib

from sklearn.datasets import load_digits

digits = load_digits()
rows = (
    str(label) + "".join(chr(ord("a") + int(level)) for level in image)
    for image, label in zip(digits.data, digits.target)
)
header = """\
// The test set of "Optical Recognition of Handwritten Digits", made and labelled by E. Alpaydin and C. Kaynak
// (1998), UCI Machine Learning Repository, CC BY 4.0. Written from scikit-learn's copy by scripts/embed-digits.py.

/** A line for each image: its digit, then 8 x 8 levels of ink from `a` (0) to `q` (16). */
"""
target = pathlib.Path(__file__).parent.parent / "src/data/digits/pixels.ts"
target.write_text(header + "export const DIGIT_LINES: string = `\\\n" + "\n".join(rows) + "`;\n")
