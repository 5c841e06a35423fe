#!/usr/bin/env python3
"""Compare with scikit-learn.

    scikit.py store    rewrite the stored cases in testdata
    scikit.py time     CPU seconds of both sides, on one thread each

Both sides use their default stopping rules. A score is better when higher.
"""
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", GOMAXPROCS="1")

import numpy as np
import sklearn
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, FastICA
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC

HERE = Path(__file__).resolve().parent


def blobs(rng, n, dim, k, spread):
    labels = rng.integers(k, size=n)
    shapes = np.eye(dim) + rng.normal(size=(k, dim, dim)) / np.sqrt(2 * dim)
    x = rng.normal(size=(n, dim))
    for j in range(k):
        x[labels == j] = x[labels == j] @ shapes[j] + spread * rng.normal(size=dim)
    return x, labels


def make(method, rng, n, dim, k):
    if method in ("kmeans", "em"):
        return blobs(rng, n, dim, k, 1.5)[0]
    if method == "nmf":
        return rng.exponential(size=(n, k)) @ rng.exponential(size=(k, dim)) ** 2 + rng.random((n, dim))
    if method == "ica":
        sources = np.c_[rng.laplace(size=(n, k // 2)), rng.uniform(-2, 2, (n, k - k // 2))]
        return sources @ rng.normal(size=(k, dim)) + 0.1 * rng.normal(size=(n, dim))
    # n rows to train on, up to 1000 to test on, and the label in the last column.
    x, labels = blobs(rng, n + min(n, 1000), dim, 2 * k, 1.0)
    return np.c_[x, labels % k]


def run(method, x, n, k):
    """Return a function that scores the fit, so that scoring is not timed."""
    if method == "kmeans":
        m = KMeans(k, n_init=10, random_state=0).fit(x)
        return lambda: -m.inertia_
    if method == "em":
        m = GaussianMixture(k, random_state=0).fit(x)
        return lambda: m.score(x)
    if method == "nmf":
        m = NMF(k, random_state=0).fit(x)
        return lambda: -m.reconstruction_err_
    if method == "ica":
        y = FastICA(k, whiten="unit-variance", random_state=0).fit_transform(x)
        return lambda: np.sum((np.log(np.cosh(y / y.std(0))).mean(0) - 0.3745672) ** 2)
    rows, labels = x[:, :-1] - x[:n, :-1].mean(0), x[:, -1]
    kernel = {"svm-polynomial": "poly"}.get(method, method[4:])
    m = SVC(kernel=kernel, gamma=1 / rows[:n].var(0).sum(), coef0=1).fit(rows[:n], labels[:n])
    accuracy = m.score(rows[n:], labels[n:])
    return lambda: accuracy


def write(folder, specs):
    cases = []
    for seed, (method, n, dim, k) in enumerate(specs):
        x = make(method, np.random.default_rng(seed), n, dim, k).astype("<f4")
        name = f"{method}-{n}x{dim}"
        x.tofile(folder / f"{name}.f32")
        seconds = []
        while sum(seconds) < 0.3:
            data, start = x.astype(float), time.process_time()
            score = run(method, data, n, k)
            seconds.append(time.process_time() - start)
        case = dict(name=name, method=method, rows=n, columns=x.shape[1], k=k, score=float(score()))
        cases.append((case, min(seconds)))
    index = dict(scikit_learn=sklearn.__version__, cases=[case for case, _ in cases])
    (folder / "cases.json").write_text(json.dumps(index, indent=1) + "\n")
    return cases


def go_seconds(binary, folder, name, repeats):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    out = subprocess.check_output(
        [binary, "-test.run=^$", f"-test.bench=/^{name}$", f"-test.benchtime={repeats}x", f"-cases={folder}"], text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return total / repeats, float(re.search(r"(\S+) score", out)[1])


def time_both():
    shapes = [("kmeans", 16, 8), ("em", 16, 8), ("svm-rbf", 16, 2), ("nmf", 52, 5), ("ica", 16, 6)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.check_call(["go", "test", "-c", "-o", folder / "ours"], cwd=HERE)
        print(f"{'case':20}{'scikit s':>10}{'ours s':>10}{'ratio':>7}{'scikit score':>15}{'our score':>15}")
        for case, theirs in write(folder, [(m, n, dim, k) for n in (1000, 100_000) for m, dim, k in shapes]):
            # Our time includes a share of starting the program and reading the data.
            ours, score = go_seconds(folder / "ours", folder, case["name"], max(1, int(2 / theirs)))
            print(f"{case['name']:20}{theirs:10.4f}{ours:10.4f}{theirs / ours:7.1f}{case['score']:15.7g}{score:15.7g}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:] == ["store"]:
        write(HERE / "testdata", [
            ("kmeans", 500, 2, 6), ("kmeans", 300, 9, 4), ("em", 600, 3, 3), ("em", 500, 7, 4),
            ("svm-rbf", 600, 4, 3), ("svm-linear", 300, 5, 2), ("svm-polynomial", 300, 5, 3),
            ("nmf", 150, 20, 3), ("nmf", 60, 52, 5), ("ica", 700, 4, 4), ("ica", 500, 8, 3)])
    elif sys.argv[1:] == ["time"]:
        time_both()
    else:
        sys.exit(__doc__)
