"""A local OpenML and PMLB, which can also misbehave. test_suites.py holds it to OpenML's client."""

import gzip
import hashlib
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

API = "/api/v1/xml"
UNKNOWN = {
    "data/features": (272, "No features found"),
    "data/qualities": (362, "No qualities found"),
    "data": (111, "Unknown dataset"),
    "task": (151, "Unknown task"),
    "study": (601, "Study does not exist. "),
}


def tags(**fields):
    """An element for each value of each field. A dictionary is a nested element."""
    return "".join(
        f"<oml:{name}>{tags(**one) if isinstance(one, dict) else escape(str(one))}</oml:{name}>\n"
        for name, value in fields.items()
        for one in (value if isinstance(value, list) else [value])
    )


def document(root, body):
    return f'<oml:{root} xmlns:oml="http://openml.org/openml">\n{body}</oml:{root}>\n'.encode()


def answer(status, body=b"", headers=(), cut_at=None, hold=None):
    """With `cut_at`, only so many bytes are sent; the rest follow once `hold` is set, if ever."""

    def send(handler):
        handler.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            if value is not None:
                handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body[:cut_at])
        if hold and hold.wait(120):
            handler.wfile.write(body[cut_at:])

    return send


def error(code, message, **options):
    return answer(412, document("error", tags(code=code, message=message)), **options)


def arff(frame):
    lines = ["@relation table"]
    for name, column in frame.items():
        is_nominal = column.dtype == "category"
        kind = "{" + ",".join(column.cat.categories) + "}" if is_nominal else "numeric"
        lines.append(f"@attribute '{name}' {kind}")
    rows = frame.to_csv(header=False, index=False, na_rep="?")
    return "\n".join([*lines, "@data", rows]).encode()


class Repositories:
    def __init__(self, tls=None):
        self.files = {}
        # By path: answers to give first, one to each request.
        self.faults = defaultdict(list)
        self.requests = []
        respond = self.respond

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                respond(self.path)(self)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def variables(self):
        return {"BAKEOFF_OPENML_URL": self.url + API, "BAKEOFF_PMLB_URL": self.url + "/pmlb"}

    def respond(self, path):
        self.requests.append(path)
        if self.faults[path]:
            return self.faults[path].pop(0)
        if path in self.files:
            return answer(200, self.files[path])
        # Both services keep their files elsewhere.
        if "/store" + path in self.files:
            return answer(302, headers={"Location": f"{self.url}/store{path}"})
        route = path.removeprefix(API + "/").rpartition("/")[0]
        return error(*UNKNOWN[route]) if route in UNKNOWN else answer(404, b"<html>Not Found")

    def add_data(self, number, name, frame, *, row_id=(), ignored=(), **fields):
        self.files[f"/store/data/{number}"] = body = arff(frame)
        target = frame.columns[-1]
        description = {
            "id": number,
            "name": name,
            "version": 1,
            "description": "Made up & <marked up>",
            "format": "ARFF",
            "creator": ["A generator", "Its seed"],
            "licence": "CC0",
            "url": f"{self.url}/data/{number}",
            "default_target_attribute": target,
            "row_id_attribute": list(row_id),
            "ignore_attribute": list(ignored),
            "status": "active",
            "md5_checksum": hashlib.md5(body).hexdigest(),
        } | fields
        self.files[f"{API}/data/{number}"] = document("data_set_description", tags(**description))
        features = [
            {
                "index": index,
                "name": column,
                "data_type": "nominal" if values.dtype == "category" else "numeric",
                "nominal_value": list(values.cat.categories) if values.dtype == "category" else [],
                "is_target": str(column == target).lower(),
                "is_ignore": str(column in ignored).lower(),
                "is_row_identifier": str(column in row_id).lower(),
            }
            for index, (column, values) in enumerate(frame.items())
        ]
        route = f"{API}/data/features/{number}"
        self.files[route] = document("data_features", tags(feature=features))
        self.state_size(number, *frame.shape)

    def state_size(self, number, rows, columns):
        sizes = {"NumberOfInstances": float(rows), "NumberOfFeatures": float(columns), "Other": ""}
        qualities = tags(quality=[{"name": name, "value": size} for name, size in sizes.items()])
        self.files[f"{API}/data/qualities/{number}"] = document("data_qualities", qualities)

    def add_task(self, number, data, target, repeats, kind=(1, "Supervised Classification")):
        """`repeats` has, for each repeat, the training and the test rows of each fold."""
        columns = [f"@attribute {name} numeric" for name in ["rowid", "repeat", "fold"]]
        lines = ["@relation splits", "", "@attribute type {TRAIN,TEST}", *columns, "", "@data"]
        for repeat, folds in enumerate(repeats):
            for fold, sides in enumerate(folds):
                for side, rows in zip(["TRAIN", "TEST"], sides, strict=True):
                    lines += [f"{side},{row},{repeat},{fold}" for row in rows]
        self.files[f"/splits/{number}"] = "\n".join(lines).encode() + b"\n"
        folds = len(repeats[0])
        numbers = {"number_repeats": len(repeats), "number_folds": folds if folds > 1 else ""}
        procedure = tags(
            id=1,
            type="crossvalidation" if folds > 1 else "holdout",
            data_splits_url=f"{self.url}/splits/{number}",
        ) + "".join(f'<oml:parameter name="{k}">{v}</oml:parameter>' for k, v in numbers.items())
        inputs = {
            "source_data": tags(data_set={"data_set_id": data, "target_feature": target}),
            "estimation_procedure": (
                f"<oml:estimation_procedure>{procedure}</oml:estimation_procedure>"
            ),
            "cost_matrix": tags(cost_matrix=""),
            "evaluation_measures": tags(evaluation_measures={"evaluation_measure": ""}),
        }
        body = tags(task_id=number, task_type_id=kind[0], task_type=kind[1])
        body += "".join(f'<oml:input name="{k}">{v}</oml:input>\n' for k, v in inputs.items())
        self.files[f"{API}/task/{number}"] = document("task", body + tags(tag=["a", "b"]))

    def add_study(self, number, tasks, data):
        study = tags(
            id=number,
            main_entity_type="task",
            name="A suite",
            description="Of a few tasks",
            status="active",
            creation_date="2020-01-01T00:00:00",
            creator=1,
            data={"data_id": data},
            tasks={"task_id": tasks},
        )
        self.files[f"{API}/study/{number}"] = document("study", study)

    def add_pmlb(self, name, frame):
        table = frame.to_csv(sep="\t", index=False).encode()
        self.files[f"/store/pmlb/{name}/{name}.tsv.gz"] = gzip.compress(table)
