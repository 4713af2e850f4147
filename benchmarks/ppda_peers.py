"""The peers of ppda_scale.py and ppda_tables.py. Each prints one JSON object."""

import argparse
import json
import time
from pathlib import Path
from typing import Any


def spectral(table: Path) -> dict[str, Any]:
    """Non-private clustering of a table, from its file."""
    import pandas
    from sklearn.cluster import SpectralClustering
    from sklearn.metrics import normalized_mutual_info_score

    start = time.perf_counter()
    rows = pandas.read_csv(table)
    labels = rows.pop("label")
    method = SpectralClustering(
        labels.nunique(), affinity="nearest_neighbors", n_neighbors=10, random_state=0, n_jobs=-1
    )
    found = method.fit_predict(rows.to_numpy(float))
    return {"working_seconds": time.perf_counter() - start, "nmi": normalized_mutual_info_score(labels, found)}


def blobs(table: Path, clients: int) -> dict[str, Any]:
    """Writes ten overlapping blobs in 32 dimensions, and scores k-means on them."""
    import numpy
    from sklearn.cluster import KMeans
    from sklearn.metrics import normalized_mutual_info_score

    random = numpy.random.default_rng(0)
    centres = 0.62 * random.normal(size=(10, 32))
    labels = random.integers(10, size=clients)
    rows = (centres[labels] + random.normal(size=(clients, 32))).round(4)
    header = ",".join([*(f"x{column}" for column in range(32)), "label"])
    numpy.savetxt(table, numpy.column_stack([rows, labels]), fmt="%g", delimiter=",", header=header, comments="")
    found = KMeans(10, n_init=5, random_state=0).fit_predict(rows)
    return {"nmi": normalized_mutual_info_score(labels, found)}


def smacof(table: Path, clients: int, error: float) -> dict[str, Any]:
    """Eq. 18 from the paper's start, until the relative error is reached or 5,000 iterations are spent.

    Only the iterations are timed. The rows after `clients` are the anchors.
    """
    import numpy
    from scipy.spatial.distance import cdist, pdist

    rows = numpy.loadtxt(table, delimiter=",")
    truth, anchors = rows[:clients], rows[clients:]
    wanted, true_distances = cdist(truth, anchors), pdist(truth)
    weights = 1 / (cdist(rows, rows) + numpy.diag(numpy.full(len(rows), numpy.inf)))
    weights[:clients, :clients] = 0
    values, vectors = numpy.linalg.eigh(numpy.diag(weights.sum(1)) - weights)
    x = (vectors[:clients, 1:] / numpy.sqrt(values[1:])) @ numpy.random.default_rng(0).normal(
        size=(len(rows) - 1, rows.shape[1])
    )

    norms, total = (anchors**2).sum(1), anchors.sum(0)
    seconds, iterations, reached = 0.0, 0, numpy.inf
    while reached > error and iterations < 5000:
        start = time.perf_counter()
        for _ in range(100):
            ratios = wanted / numpy.sqrt(numpy.einsum("ij,ij->i", x, x)[:, None] + norms - 2 * (x @ anchors.T))
            x = (ratios.sum(1)[:, None] * x - ratios @ anchors + total) / len(anchors)
        seconds += time.perf_counter() - start
        iterations += 100
        reached = numpy.linalg.norm(pdist(x) - true_distances) / numpy.linalg.norm(true_distances)
    return {"seconds": seconds, "iterations": iterations, "error": float(reached)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["spectral", "blobs", "smacof"])
    parser.add_argument("table", type=Path)
    parser.add_argument("--clients", type=int)
    parser.add_argument("--error", type=float)
    given = parser.parse_args()
    if given.peer == "spectral":
        print(json.dumps(spectral(given.table)))
    elif given.peer == "blobs":
        print(json.dumps(blobs(given.table, given.clients)))
    else:
        print(json.dumps(smacof(given.table, given.clients, given.error)))


if __name__ == "__main__":
    main()
