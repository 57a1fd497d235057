"""Races `olo stream` against river's default linear models. Needs `pip install numpy river`.

    python benches/stream.py OLO speed
    python benches/stream.py OLO generated
    python benches/stream.py OLO files TARGET FILE...

OLO is a release build of the command. Each FILE is a plain CSV file of numbers. Every stream is learned
twice, from its labels and from a copy with a tenth of them corrupted, and is scored on the clean ones.
"""

import importlib
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Stream = tuple[str, Array, Array]


def is_two_classes(labels: Array) -> bool:
    return set(labels.tolist()) <= {0.0, 1.0}


def run_river(features: Array, labels: Array) -> tuple[Array, float]:
    """Its predictions, and the CPU seconds that it took once the rows were dictionaries."""
    linear: Any = importlib.import_module("river.linear_model")
    scaler = importlib.import_module("river.preprocessing").StandardScaler()
    classes = is_two_classes(labels)
    model = scaler | (linear.LogisticRegression() if classes else linear.LinearRegression())
    rows = [dict(enumerate(row)) for row in features.tolist()]
    answers = (labels > 0.5 if classes else labels).tolist()
    predictions = []
    start = time.process_time()
    for row, answer in zip(rows, answers, strict=True):
        predictions.append(model.predict_one(row))
        model.learn_one(row, answer)
    return np.array(predictions, dtype=np.float64), time.process_time() - start


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_olo(olo: str, features: Array, labels: Array) -> tuple[Array, float]:
    """Its predictions, and the CPU seconds that it took from a CSV file to a file of predictions."""
    with tempfile.TemporaryDirectory() as folder:
        table, answers = Path(folder, "table.csv"), Path(folder, "predictions.csv")
        header = ",".join([*(f"x{i}" for i in range(features.shape[1])), "y"])
        np.savetxt(table, np.c_[features, labels], "%.10g", ",", header=header, comments="")
        task = "classification" if is_two_classes(labels) else "regression"
        command = [olo, "stream", str(table), "--target", "y", "--task", task]
        start = children_seconds()
        subprocess.run([*command, "--predictions", str(answers)], check=True, capture_output=True)
        return np.loadtxt(answers, skiprows=1), children_seconds() - start


def corrupt(labels: Array, random: np.random.Generator) -> Array:
    """Flips a tenth of the classes, or moves a tenth of the quantities by ten deviations."""
    hit = random.random(len(labels)) < 0.1
    if is_two_classes(labels):
        return np.where(hit, 1 - labels, labels)
    shifted: Array = labels + hit * random.choice([-10, 10], len(labels)) * labels.std()
    return shifted


def generated(count: int = 200) -> Iterator[Stream]:
    """Linear streams of many lengths, widths, noise levels and kinds of feature. Half of them drift."""
    random = np.random.default_rng(2027)
    for index in range(count):
        rows = int(random.choice([200, 500, 1000, 3000, 10_000]))
        shape = (rows, int(random.choice([2, 5, 10, 30])))
        features = [
            random.normal(size=shape),
            random.normal(size=shape) + 1.5 * random.normal(size=(rows, 1)),
            random.standard_t(3, size=shape),
            4.0 * (random.random(shape) < 0.1),
        ][random.integers(4)]
        drifts, classes = index % 2 == 1, index % 4 > 1
        steps = random.normal(size=shape) * drifts * 2 / np.sqrt(rows)
        signal = (features * (random.normal(size=shape[1]) + steps.cumsum(axis=0))).sum(axis=1)
        labels = signal + signal.std() * random.choice([0.1, 0.3, 1]) * random.normal(size=rows)
        if classes:
            labels = 1.0 * (labels > np.quantile(labels, random.choice([0.5, 0.8])))
        name = f"{'classes' if classes else 'regression'}, {'drifting' if drifts else 'steady'}"
        yield name, features, labels


def from_files(target: str, paths: list[str]) -> Iterator[Stream]:
    for path in paths:
        column = Path(path).read_text().partition("\n")[0].split(",").index(target)
        table = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
        yield Path(path).stem, np.delete(table, column, axis=1), table[:, column]


def compare_errors(olo: str, streams: Iterator[Stream]) -> None:
    random = np.random.default_rng(0)
    ratios: dict[str, list[float]] = {}
    for name, features, clean in streams:
        for kind, taught in (("clean", clean), ("corrupted", corrupt(clean, random))):
            ours, theirs = run_olo(olo, features, taught)[0], run_river(features, taught)[0]
            ours = 1.0 * (ours > 0.5) if is_two_classes(clean) else ours
            ratio = np.abs(ours - clean).mean() / np.abs(theirs - clean).mean()
            ratios.setdefault(f"{name}, {kind}", []).append(float(ratio))
    ratios = dict(sorted(ratios.items())) | {"all": [r for group in ratios.values() for r in group]}
    print(f"{'error over that of river':36} runs  geometric mean  median  worst  above 1.25")
    for name, group in ratios.items():
        mean, above = np.exp(np.log(group).mean()), sum(ratio > 1.25 for ratio in group)
        print(f"{name:36}{len(group):5}{mean:16.2f}{np.median(group):8.2f}{max(group):7.2f}{above:12}")


def compare_speed(olo: str, rows: int = 500_000, river_rows: int = 30_000) -> None:
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, 10))
    quantities = features @ random.normal(size=10) + random.normal(size=rows)
    for task, labels in (("regression", quantities), ("classes", 1.0 * (quantities > 0))):
        ours = theirs = 0.0
        for _ in range(3):
            ours = max(ours, rows / run_olo(olo, features, labels)[1])
            theirs = max(theirs, river_rows / run_river(features[:river_rows], labels[:river_rows])[1])
        print(f"{task}: olo {ours:,.0f} rows a second, river {theirs:,.0f}: {ours / theirs:.1f}x")


if __name__ == "__main__":
    match sys.argv[1:]:
        case [binary, "speed"]:
            compare_speed(binary)
        case [binary, "generated"]:
            compare_errors(binary, generated())
        case [binary, "files", target_name, *files]:
            compare_errors(binary, from_files(target_name, files))
        case _:
            sys.exit(__doc__)
