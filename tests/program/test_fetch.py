"""`data fetch`, against a server on the loopback address."""

import http.server
import io
import os
import threading
import zipfile

import pytest
from harness import json_of, run


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def like_mutag(nodes=3371):
    return zipped(
        {
            "M/M_A.txt": "1, 189\n",
            "M/M_graph_indicator.txt": "".join(f"{node % 188 + 1}\n" for node in range(nodes)),
            "M/M_graph_labels.txt": "1\n-1\n" * 94,
        }
    )


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path.rsplit("/", 1)[1])
        mishap = self.server.mishaps.pop() if self.server.mishaps else None
        self.send_response(404 if body is None else 503 if mishap == "busy" else 200)
        self.send_header("Content-Length", len(body or b""))
        self.end_headers()
        self.wfile.write((body or b"")[: 50 if mishap == "cut" else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        own.files, own.asked, own.mishaps = {"MUTAG.zip": like_mutag()}, [], []
        own.address = f"http://127.0.0.1:{own.server_port}"
        own.environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        own.environment["GRAPHVEIL_HOME"] = str(tmp_path / "home")
        threading.Thread(target=own.serve_forever, daemon=True).start()
        yield own
        own.shutdown()


def fetch(server, *names, **options):
    return run("data", "fetch", *names, "--mirror", server.address, env=server.environment, **options)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_set_arrives_despite_mishaps_and_is_then_found_by_name(server, tmp_path):
    assert "data fetch mutag" in run("data", "info", "mutag", env=server.environment, status=2).stderr
    server.mishaps += ["busy", "cut"]
    assert "Licence:" in fetch(server, "mutag").stderr
    fetch(server, "MUTAG")
    assert server.asked == ["/MUTAG.zip"] * 3
    assert files_in(tmp_path) == ["home/data/tu/MUTAG.zip"]
    assert json_of("data", "info", "mutag", env=server.environment)["graphs"] == 188


def test_ranks_may_race(server, tmp_path):
    fetch(server, "MUTAG", ranks=3)
    assert files_in(tmp_path) == ["home/data/tu/MUTAG.zip"]
    assert (tmp_path / "home/data/tu/MUTAG.zip").read_bytes() == server.files["MUTAG.zip"]


def test_a_proxy_is_used(server):
    server.environment["http_proxy"] = server.address
    fetch(server, "MUTAG")
    assert server.asked == [f"{server.address}/MUTAG.zip"]


def test_a_failure_keeps_nothing_and_says_which_file_to_put_where(server, tmp_path):
    server.files["MUTAG.zip"] = like_mutag(3370)
    told = fetch(server, "MUTAG", "leffingwell", status=1).stderr
    for words in ["3370 nodes", "HTTP status 404", "non-commercial", f"{tmp_path}/home/data/downloads/MUTAG.zip"]:
        assert words in told
    assert files_in(tmp_path) == []
    (tmp_path / "home/data/downloads").mkdir()
    (tmp_path / "home/data/downloads/MUTAG.zip").write_bytes(like_mutag())
    fetch(server, "MUTAG")
    assert len(server.asked) == 2


def test_a_table_is_converted_and_no_entry_is_written_by_its_name(server, tmp_path):
    rows = "".join(f"{i % 7}.5 2 3 4 5 {i % 3} {'ABC'[i % 3]}\n" for i in range(310))
    entries = {"../../../column_3C.dat": rows, f"{tmp_path}/absolute.txt": "x", "../up.txt": "x"}
    server.files["vertebral_column_data.zip"] = zipped(entries)
    fetch(server, "vertebral")
    assert files_in(tmp_path) == ["home/data/tables/vertebral.csv"]
    lines = (tmp_path / "home/data/tables/vertebral.csv").read_text().splitlines()
    assert lines[:2] == ["x1,x2,x3,x4,x5,x6,label", "0.5,2,3,4,5,0,A"]
