"""Stands before a REST catalog as Amazon's gateways do, and checks each signature with botocore.

Given a store, it vends keys for each table and stands before the store too. A key expires after a few
requests, sooner than it says, so that it always does in mid-use. harness/aws.py starts it.
"""

import json
import re
import secrets
import sys
import time
from collections import Counter
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

import requests
from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

USES_OF_A_KEY = 3
TIMEOUT_SECONDS = 60
AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=([^/]+)/\S+, SignedHeaders=(\S+), Signature=(\w+)")
TABLE = re.compile(r"(/v1/.*/tables/[^/?]+)(/credentials)?(\?.*)?")
PASSED_BACK = ("Content-Type", "Content-Range", "ETag", "Last-Modified")


@dataclass
class Vended:
    credentials: Credentials
    folder: str
    uses_left: int = USES_OF_A_KEY


class Gateway(HTTPServer):
    request_queue_size = 64

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(("127.0.0.1", settings["port"]), Handler)
        self.settings = settings
        self.vended: dict[str, Vended] = {}
        self.counts: Counter[str] = Counter()


class Handler(BaseHTTPRequestHandler):
    server: Gateway

    def do_POST(self) -> None:
        """Only for OAuth2 tokens, which clients ask for unsigned."""
        body = self.rfile.read(int(self.headers["Content-Length"]))
        address, headers = self.server.settings["catalog"] + self.path, {"Content-Type": self.headers["Content-Type"]}
        self._pass_back(requests.post(address, data=body, headers=headers, timeout=TIMEOUT_SECONDS))

    def do_GET(self) -> None:
        if self.path == "/counts":
            self._send(HTTPStatus.OK, json.dumps(self.server.counts).encode())
        elif self.path.startswith("/v1/"):
            self._catalog()
        else:
            self._store()

    def _is_signed(self, auth: SigV4Auth) -> bool:
        signed = AUTHORIZATION.fullmatch(self.headers.get("Authorization", ""))
        if not signed or signed[1] != auth.credentials.access_key:
            return False
        headers = {name: self.headers[name] for name in signed[2].split(";")}
        request = AWSRequest("GET", f"http://{self.headers['Host']}{self.path}", headers)
        request.context["timestamp"] = self.headers["X-Amz-Date"]
        expected = auth.signature(auth.string_to_sign(request, auth.canonical_request(request)), request)
        return bool(signed[3] == expected) and all(
            name in headers for name in ("original-authorization", "x-amz-security-token") if name in self.headers
        )

    def _catalog(self) -> None:
        settings = self.server.settings
        signer = Credentials(settings["signer"]["access"], settings["signer"]["secret"])
        if not self._is_signed(SigV4Auth(signer, *settings["scope"])):
            code = (
                "InvalidSignature" if "AWS4" in self.headers.get("Authorization", "") else "MissingAuthenticationToken"
            )
            self._send(HTTPStatus.FORBIDDEN, b'{"message": "refused"}', {"X-Amzn-ErrorType": code + "Exception"})
            return
        table = TABLE.fullmatch(self.path) if settings["store"] else None
        path = table[1] if table and table[2] else self.path
        headers = {"Authorization": self.headers["Original-Authorization"]}
        reply = requests.get(settings["catalog"] + path, headers=headers, timeout=TIMEOUT_SECONDS)
        if not (table and reply.ok and (table[2] or self.headers["X-Iceberg-Access-Delegation"])):
            self._pass_back(reply)
            return
        self.server.counts["renewed" if table[2] else "loaded"] += 1
        body = {} if table[2] else reply.json() | {"config": self._store_settings(table[1])}
        body["storage-credentials"] = [self._vend(reply.json()["metadata"]["location"])]
        self._send(HTTPStatus.OK, json.dumps(body).encode())

    def _store_settings(self, table: str) -> dict[str, str]:
        return {
            "s3.endpoint": f"http://{self.headers['Host']}",
            "s3.path-style-access": "true",
            "client.region": self.server.settings["store"]["region"],
            "client.refresh-credentials-endpoint": f"{table}/credentials",
        }

    def _vend(self, location: str) -> dict[str, Any]:
        keys = Credentials(*(secrets.token_hex(10) for _ in range(3)))
        self.server.vended[keys.token] = Vended(keys, location.removeprefix("s3:/") + "/")
        config = {
            "s3.access-key-id": keys.access_key,
            "s3.secret-access-key": keys.secret_key,
            "s3.session-token": keys.token,
            "s3.session-token-expires-at-ms": str(int(time.time() + 3600) * 1000),
        }
        return {"prefix": location, "config": config}

    def _target(self) -> str:
        """What a policy is checked against: the key, or a listing's prefix."""
        address = urlsplit(self.path)
        prefix = parse_qs(address.query).get("prefix")
        return f"{address.path.rstrip('/')}/{prefix[0]}" if prefix else address.path

    def _store(self) -> None:
        store, vended = self.server.settings["store"], self.server.vended.get(self.headers["X-Amz-Security-Token"])
        if not vended or not self._is_signed(S3SigV4Auth(vended.credentials, "s3", store["region"])):
            self._refuse(HTTPStatus.FORBIDDEN, "SignatureDoesNotMatch")
        elif not self._target().startswith(vended.folder):
            self._refuse(HTTPStatus.FORBIDDEN, "AccessDenied")
        elif vended.uses_left == 0:
            self._refuse(HTTPStatus.BAD_REQUEST, "ExpiredToken")
        else:
            vended.uses_left -= 1
            headers = {name: self.headers[name] for name in ["Range"] if name in self.headers}
            request = AWSRequest("GET", store["endpoint"] + self.path, headers)
            S3SigV4Auth(Credentials(store["access"], store["secret"]), "s3", store["region"]).add_auth(request)
            self._pass_back(requests.get(request.url, headers=dict(request.headers), timeout=TIMEOUT_SECONDS))

    def _refuse(self, status: HTTPStatus, code: str) -> None:
        self.server.counts[code] += 1
        self._send(status, f"<Error><Code>{code}</Code></Error>".encode())

    def _pass_back(self, reply: requests.Response) -> None:
        headers = {name: reply.headers[name] for name in PASSED_BACK if name in reply.headers}
        self._send(reply.status_code, reply.content, headers)

    def _send(self, status: int, body: bytes, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    Gateway(json.loads(sys.argv[1])).serve_forever()
