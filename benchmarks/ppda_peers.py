"""The peers of ppda_scale.py. Each prints one JSON object."""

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["spectral", "blobs"])
    parser.add_argument("table", type=Path)
    parser.add_argument("--clients", type=int)
    given = parser.parse_args()
    print(json.dumps(spectral(given.table) if given.peer == "spectral" else blobs(given.table, given.clients)))


if __name__ == "__main__":
    main()
