"""A loopback server that answers as the data services do, and fails when told to."""

import hashlib
import json
import random
import threading
from base64 import b64decode, b64encode
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

BUCKET = "object.genomeinformatics.org/icgc25k-open"
GDC = "api.gdc.cancer.gov"
WEB_PAGE = b"<!DOCTYPE html>\n<html><body>This portal has closed.</body></html>"


@dataclass
class Request:
    address: str
    headers: dict
    body: dict | None


class Services(ThreadingHTTPServer):
    """`files` maps addresses, without https://, to content. `faults` lists each one's next faults.

    A fault is a status, or one of: cut, silent-cut, html, garble, ignore-range, gzip-label.
    """

    page_size = 25

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults, self.requests = {}, {}, []
        self.gdc = {"files": [], "cases": []}
        self.gateway = f"http://127.0.0.1:{self.server_port}"
        self._thread = threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True)
        self._thread.start()

    def close(self):
        self.shutdown()
        self.server_close()
        self._thread.join()

    def asked(self, fragment=""):
        return [request for request in self.requests if fragment in request.address]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def do_HEAD(self):
        self.server.requests.append(Request(self.path[1:], dict(self.headers), None))
        self.send_error(404)

    def do_GET(self):
        self._answer(None)

    def _answer(self, body):
        address = self.path[1:]
        self.server.requests.append(Request(address, dict(self.headers), body))
        path = urlsplit(self.path).path[1:]
        if ".xenahubs.net/" in path and not path.startswith("s3/"):
            return self._send(302, b"", Location=f"/s3/{address}")
        on_s3 = path.startswith("s3/")
        address, path = address.removeprefix("s3/"), path.removeprefix("s3/")
        pending = self.server.faults.get(path)
        fault = pending.pop(0) if pending else None
        if isinstance(fault, int):
            return self._send(fault, b"error")
        if fault == "html":
            return self._send(200, WEB_PAGE)
        if body is not None:
            return self._send(200, self._search(path.removeprefix(f"{GDC}/"), body))
        if path == BUCKET:
            return self._send(200, self._bucket(parse_qs(urlsplit(self.path).query)))
        if address in self.server.files:
            return self._file(self.server.files[address], fault)
        inside = [name[len(path) :] for name in self.server.files if name.startswith(path)]
        if path.endswith("/") and inside:
            links = "".join(f'<a href="{name}">{name}</a>\n' for name in inside)
            return self._send(200, f"<html><pre>{links}</pre></html>".encode())
        return self._send(403 if on_s3 else 404, b"<html>Not found</html>")

    def _file(self, content, fault):
        headers = {"ETag": f'"{hashlib.md5(content).hexdigest()}"'}
        if fault == "garble":
            content = content[:-1] + bytes([content[-1] ^ 1])
        if fault == "gzip-label":
            headers["Content-Encoding"] = "gzip"
        status, unchanged = 200, self.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
        if "Range" in self.headers and unchanged and fault != "ignore-range":
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(content):
                return self._send(416, b"")
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
            status, content = 206, content[start:]
        if fault == "cut":
            headers["Content-Length"] = len(content)
        if fault in ("cut", "silent-cut"):
            content = content[: len(content) // 2]
        return self._send(status, content, **headers)

    def _search(self, endpoint, body):
        """Filter on each record's `where`, and return only the fields that were asked for."""
        conditions = [condition["content"] for condition in body["filters"]["content"]]
        hits = [
            record["hit"]
            for record in self.server.gdc[endpoint]
            if all(record["where"].get(c["field"]) in c["value"] for c in conditions)
        ]
        random.Random(len(self.server.requests)).shuffle(hits)
        if "sort" in body:
            hits.sort(key=lambda hit: hit[body["sort"].removesuffix(":asc")])
        start, size = body.get("from", 0), min(body.get("size", 10), self.server.page_size)
        fields = [field.split(".") for field in body["fields"].split(",")]
        page = [_only(hit, fields) for hit in hits[start : start + size]]
        pagination = {"count": len(page), "total": len(hits), "size": size, "from": start}
        return json.dumps({"data": {"hits": page, "pagination": pagination}}).encode()

    def _bucket(self, query):
        assert query["list-type"] == ["2"]
        prefix = f"{BUCKET}/{query['prefix'][0]}"
        keys = sorted(
            name[len(BUCKET) + 1 :] for name in self.server.files if name.startswith(prefix)
        )
        # Real tokens hold characters that a query must escape.
        token = query.get("continuation-token", ["+/" + b64encode(b"0").decode()])[0]
        start = int(b64decode(token.removeprefix("+/"), validate=True))
        end = start + self.server.page_size
        parts = [f"<Contents><Key>{key}</Key></Contents>" for key in keys[start:end]]
        parts.append(f"<IsTruncated>{str(end < len(keys)).lower()}</IsTruncated>")
        if end < len(keys):
            following = "+/" + b64encode(str(end).encode()).decode()
            parts.append(f"<NextContinuationToken>{following}</NextContinuationToken>")
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
            f"{''.join(parts)}</ListBucketResult>"
        ).encode()

    def _send(self, status, content, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


def _only(value, fields):
    if isinstance(value, list):
        return [_only(item, fields) for item in value]
    if not isinstance(value, dict):
        return value
    below = {name: [field[1:] for field in fields if field[:1] == [name]] for name in value}
    return {name: _only(value[name], rest) for name, rest in below.items() if rest}
