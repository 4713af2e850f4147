"""Three hospitals and a server."""

import csv
import random
import re
import shutil
import stat

import h5py
import numpy as np
import pytest
from harness import ROOT, json_of, run

SITES = ["north", "south", "west"]
NAMES = [f"marker_{k}" for k in range(12)]
CENTRES = np.random.default_rng(0).uniform(20, 60, (3, len(NAMES)))


def patients(site, count=40):
    draw = np.random.default_rng(SITES.index(site))
    return [
        {"patient_id": f"{site}-{i:03}", "sex": "MF"[i % 2], "label": f"kind{i % 3}"}
        | dict(zip(NAMES, (CENTRES[i % 3] + draw.normal(0, 1, len(NAMES))).round(2).tolist(), strict=True))
        for i in range(count)
    ]


def write(path, rows, columns=None):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def read(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def clusters(path):
    return [row["cluster"] for row in read(path)]


def ppda(folder, line, **options):
    return run("ppda", *line.split(), cwd=folder, **options)


def refusal(folder, line):
    return ppda(folder, line, status=2).stderr


def between(values):
    return np.linalg.norm(values[:, None] - values[None], axis=2)


def distances_in(*shares):
    """Between the rows, by a formula of its own: the anchors are a tight frame."""
    squares = []
    for path in shares:
        with h5py.File(path) as file:
            squares.append(file["distances"][()] ** 2)
            radius = file.attrs["simplex_radius"]
    squares = np.vstack(squares)
    anchors = squares.shape[1]
    return between(squares - squares.mean(1, keepdims=True)) / (2 * radius * np.sqrt(anchors / (anchors - 1)))


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for site in SITES:
        rows = patients(site)
        write(folder / f"{site}.csv", rows, random.Random(site).sample(list(rows[0]), len(rows[0])))
    ppda(folder, "schema north.csv -o schema.toml")
    agreed = re.sub(r"range = \[\d\d.*?\]", "range = [0, 80]", (folder / "schema.toml").read_text())
    (folder / "schema.toml").write_text(agreed.replace('"sex" =', "#").replace("ignore = [", 'ignore = ["sex", '))
    ppda(folder, "keygen --schema schema.toml -o study.key")
    for site in SITES:
        ppda(folder, f"share {site}.csv --key study.key -o {site}.h5")
    ppda(folder, "cluster north.h5 south.h5 west.h5 --clusters 3 -o result.csv")
    return folder


@pytest.fixture
def study(done, tmp_path):
    return shutil.copytree(done, tmp_path / "study")


def test_each_patient_gets_the_cluster_of_their_kind(study):
    pairs = set()
    for number, site in enumerate(SITES, 1):
        ppda(study, f"labels {site}.csv --receipt {site}.receipt --result result-{number}-{site}.csv -o {site}-out.csv")
        rows = read(study / f"{site}-out.csv")
        assert [row["patient_id"] for row in rows] == [row["patient_id"] for row in patients(site)]
        pairs |= {(row["label"], row["cluster"]) for row in rows}
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values())) == 3


def test_shares_hold_the_scaled_distances_and_cluster_like_one_pooled_share_on_any_ranks(study):
    rows = [row for site in SITES for row in patients(site)]
    values = np.array([[row[name] / 80 for name in NAMES] for row in rows])
    assert distances_in(*(study / f"{site}.h5" for site in SITES)) == pytest.approx(between(values), abs=1e-10)
    write(study / "all.csv", rows)
    ppda(study, "share all.csv --key study.key -o all.h5")
    ppda(study, "cluster all.h5 --clusters 7 -o pooled.csv")
    ppda(study, "cluster north.h5 south.h5 west.h5 --clusters 7 -o ranks.csv", ranks=2)
    assert clusters(study / "pooled.csv") == clusters(study / "ranks.csv")


def test_a_resorted_table_or_another_sites_result_is_refused(study):
    write(study / "sorted.csv", patients("north")[::-1])
    labels = "labels {} --receipt north.receipt --result {} -o out.csv"
    assert "re-sorted" in refusal(study, labels.format("sorted.csv", "result-1-north.csv"))
    assert "re-sorted" in refusal(study, labels.format("south.csv", "result-1-north.csv"))
    assert "another site" in refusal(study, labels.format("north.csv", "result-2-south.csv"))
    rows = patients("north")
    rows[0]["patient_id"], rows[1]["patient_id"] = rows[1]["patient_id"], rows[0]["patient_id"]
    write(study / "swapped.csv", rows)
    assert "1 of its 15 columns" in refusal(study, labels.format("swapped.csv", "result-1-north.csv"))
    write(study / "short.csv", read(study / "result-1-north.csv")[1:])
    assert "only 39" in refusal(study, labels.format("north.csv", "short.csv"))
    assert not (study / "out.csv").exists()
    write(study / "mixed.csv", read(study / "result.csv")[::-1])
    ppda(study, labels.format(write(study / "saved.csv", patients("north")).name, "mixed.csv"))
    assert clusters(study / "out.csv") == clusters(study / "result-1-north.csv")


def test_ids_stay_text(study):
    ids = ["=1+1", 'a "b", c', "007", "12345678901234567890"]
    rows = patients("north")
    for row, text in zip(rows, ids, strict=False):
        row["patient_id"] = text
    write(study / "t.csv", rows)
    ppda(study, "share t.csv --key study.key -o t.h5")
    ppda(study, "cluster t.h5 --clusters 3 -o r.csv")
    ppda(study, "labels t.csv --receipt t.receipt --result r.csv -o out.csv")
    assert [row["patient_id"] for row in read(study / "out.csv")[:4]] == ["'=1+1", *ids[1:]]


def test_the_key_is_private_new_and_in_no_other_file(study):
    key = (study / "study.key").read_text()
    assert stat.S_IMODE((study / "study.key").stat().st_mode) == 0o600
    assert "never overwritten" in refusal(study, "keygen -o study.key")
    assert (study / "study.key").read_text() == key
    assert "--seed" in refusal(study, "keygen -o other.key --seed 1")
    secret = re.search(r'secret = "(\w+)"', key)[1]
    log = ppda(study, "share north.csv --key study.key -o again.h5")
    assert "ever see it" in log.stderr
    for content in [(study / "again.h5").read_bytes(), (study / "result.csv").read_bytes()]:
        for private in [secret.encode(), bytes.fromhex(secret), b"marker", b"north-0", b"kind0"]:
            assert private not in content
    assert secret not in log.stdout + log.stderr
    (study / "slip.key").write_text(key.replace(secret, secret[::-1]))
    assert "secret has been changed" in refusal(study, "share north.csv --key slip.key -o x.h5")


def test_shares_that_do_not_go_together_are_named(study):
    key = (study / "study.key").read_text()
    ppda(study, "keygen --schema schema.toml -o other.key")
    (study / "scaled.key").write_text(key.replace("[0, 80]", "[0, 81]", 1))
    (study / "fewer.key").write_text(key.replace('"marker_0"', "#"))
    for name in ["other", "scaled", "fewer"]:
        ppda(study, f"share south.csv --key {name}.key -o {name}.h5")
    ppda(study, "share north.csv --key study.key -o again.h5")
    write(study / "most.csv", patients("north")[3:])
    ppda(study, "share most.csv --key study.key -o most.h5")
    shutil.copy(study / "north.h5", study / "copy.h5")
    causes = {"other": "different keys", "scaled": "different scaling", "fewer": "different columns"}
    for name, cause in (causes | {"again": "shared twice", "most": "shared twice", "copy": "given twice"}).items():
        message = refusal(study, f"cluster north.h5 {name}.h5 --clusters 3 -o r.csv")
        assert re.search(rf"north.h5 and {name}.h5 .*{cause}", message)
    whole = (study / "south.h5").read_bytes()
    for damaged in [whole[:-100], whole[:-50] + b"\xff\x00" + whole[-48:], whole[:200] + b"x" * 40 + whole[240:]]:
        (study / "bad.h5").write_bytes(damaged)
        assert "bad.h5 is damaged" in refusal(study, "cluster north.h5 bad.h5 --clusters 3 -o r.csv")
    assert not [*study.glob("r.csv"), *study.glob("r-*")]


def test_an_exposed_share_is_refused_with_the_column_at_fault(tmp_path):
    write(
        tmp_path / "t.csv", [row | {"income": 37.5 * i} for i, row in enumerate(patients("north"))], [*NAMES, "income"]
    )
    ppda(tmp_path, "keygen -o k")
    assert re.search(r"At fault: 'income'.*\n.*ppda schema", refusal(tmp_path, "share t.csv --key k -o s.h5"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["k", "t.csv"]
    audit = json_of("ppda", "audit", "t.csv", "--key", "k", cwd=tmp_path)
    shared = json_of("ppda", "share", "t.csv", "--key", "k", "-o", "s.h5", "--max-exposure", 1, cwd=tmp_path)
    assert shared["exposure"] == audit["exposure"] > 0.99
    assert max(audit["features"], key=lambda feature: feature["exposure"])["name"] == "income"


@pytest.mark.parametrize("size", [1e-6, 1e-2, 1e4, 1e9])
def test_any_magnitude_is_accurate_or_gets_the_scale_to_use(tmp_path, size):
    values = size * np.random.default_rng(0).normal(size=(30, 12))
    np.savetxt(tmp_path / "t.csv", values)
    ppda(tmp_path, "keygen -o k")
    first = ppda(tmp_path, "share t.csv --key k -o s.h5", status=None)
    assert (first.returncode == 0) == (1e-3 < size < 1e5)
    if first.returncode != 0:
        ppda(tmp_path, re.search(r"keygen --scale [^`]+", first.stderr)[0] + " -o k2")
        ppda(tmp_path, "share t.csv --key k2 -o s.h5")
    assert distances_in(tmp_path / "s.h5") == pytest.approx(between(values), rel=1e-6, abs=0)


def test_own_distances_are_sent_only_on_request_and_help_few_anchors(study):
    ppda(study, "keygen --schema schema.toml --anchors 4 -o few.key")
    for site in SITES:
        ppda(study, f"share {site}.csv --key few.key -o {site}-own.h5 --own-distances --max-exposure 1")
    values = np.array([[row[name] / 80 for name in NAMES] for row in patients("north")])
    with h5py.File(study / "north-own.h5") as own, h5py.File(study / "north.h5") as plain:
        assert list(plain) == ["distances"]
        assert own["own_distances"][()] == pytest.approx(between(values)[np.tril_indices(40, -1)])
    shares = [f"{site}-own.h5" for site in SITES]
    assert (
        json_of("ppda", "cluster", *shares, "--clusters", 3, "-o", "r.csv", cwd=study, ranks=2)["solver_used"]
        == "smacof"
    )
    assert "void" in refusal(study, "share north.csv --key few.key -o x.h5 --own-distances --epsilon 1")


def test_noise_is_fresh_and_of_the_calibrated_size(study):
    for name in "ab":
        ppda(study, f"share north.csv --key study.key -o {name}.h5 --epsilon 1 --delta 1e-5")
    apart = np.diag(distances_in(study / "a.h5", study / "b.h5"), 40)
    deviation = 3.7306 * np.sqrt(12)  # the sensitivity is the diagonal of the schema's unit cube
    assert np.sqrt(np.mean(apart**2) / 24) == pytest.approx(deviation, rel=0.2)  # six standard errors


def test_a_key_share_and_receipt_of_format_1_still_serve(tmp_path):
    old = shutil.copytree(ROOT / "tests/program/sites-1", tmp_path / "old")
    ppda(old, "share north.csv --key study.key -o new.h5 --max-exposure 1")
    with h5py.File(old / "north.h5") as before, h5py.File(old / "new.h5") as now:
        assert now["distances"][()] == pytest.approx(before["distances"][()], rel=1e-13)
        for tag in ["key_tag", "columns_tag", "scaling_tag"]:
            assert now.attrs[tag] == before.attrs[tag]
    ppda(old, "cluster north.h5 --clusters 2 -o r.csv")
    ppda(old, "labels north.csv --receipt north.receipt --result r.csv -o out.csv")
    assert clusters(old / "out.csv") == ["0"] * 4 + ["1"] * 4
