"""moto, which emulates Glue, S3, STS and IAM, and a gateway that checks signatures with botocore."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import requests

from harness.processes import HOST, PATIENCE_SECONDS, answers, free_ports, running
from harness.seaweed import BUCKET, READER, REGION, Keys, Seaweed
from harness.tools import installed

EXTERNAL_ID = "external-id-4c7d"
SIGNER = Keys("signer-access-key", "signer-secret-2d90aa")
SIGNING = {"rest.signing-region": "eu-west-1", "rest.signing-name": "glue"}


def _policy(*actions: str, **more: Any) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": actions, **more}]})


@dataclass(frozen=True)
class Moto:
    endpoint: str

    def _send(self, method: str, service: str, path: str = "/", target: str = "", **body: Any) -> requests.Response:
        """moto routes by the signature's scope, and checks no more until it is told to."""
        scope = f"unused/20260101/{REGION}/{service}/aws4_request"
        headers = {"Authorization": f"AWS4-HMAC-SHA256 Credential={scope}, SignedHeaders=host, Signature=0"}
        if target:
            headers |= {"X-Amz-Target": target, "Content-Type": "application/x-amz-json-1.1"}
        response = requests.request(method, self.endpoint + path, headers=headers, timeout=PATIENCE_SECONDS, **body)
        response.raise_for_status()
        return response

    def _iam(self, action: str, **parameters: str) -> dict[str, str]:
        reply = self._send("POST", "iam", data={"Action": action, "Version": "2010-05-08", **parameters})
        return {node.tag.rpartition("}")[2]: node.text or "" for node in ElementTree.fromstring(reply.text).iter()}

    def create_bucket(self, name: str) -> None:
        self._send("PUT", "s3", f"/{name}")

    def glue(self, action: str, **body: Any) -> None:
        self._send("POST", "glue", target=f"AWSGlue.{action}", json=body)

    def create_reader(self, name: str) -> tuple[Keys, str]:
        """Returns the keys of a user who can only assume a role, and that role, which can only read."""
        user = self._iam("CreateUser", UserName=name)["Arn"]
        assuming = _policy("sts:AssumeRole", Resource="*")
        self._iam("PutUserPolicy", UserName=name, PolicyName="assume", PolicyDocument=assuming)
        keys = self._iam("CreateAccessKey", UserName=name)
        condition = {"StringEquals": {"sts:ExternalId": EXTERNAL_ID}}
        trust = _policy("sts:AssumeRole", Principal={"AWS": user}, Condition=condition)
        role = self._iam("CreateRole", RoleName=name, AssumeRolePolicyDocument=trust)["Arn"]
        reading = _policy(
            "glue:GetDatabases", "glue:GetTables", "glue:GetTable", "s3:GetObject", "s3:ListBucket", Resource="*"
        )
        self._iam("PutRolePolicy", RoleName=name, PolicyName="read", PolicyDocument=reading)
        return Keys(keys["AccessKeyId"], keys["SecretAccessKey"]), role

    @contextmanager
    def enforcing(self) -> Iterator[None]:
        """Meanwhile moto checks each request's signature, and what its sender may do."""
        address = f"{self.endpoint}/moto-api/reset-auth"
        requests.post(address, data=b"0", timeout=PATIENCE_SECONDS).raise_for_status()
        try:
            yield
        finally:
            requests.post(address, data=b"inf", timeout=PATIENCE_SECONDS).raise_for_status()


@contextmanager
def start_moto(folder: Path) -> Iterator[Moto]:
    [port] = free_ports(1)
    moto = Moto(f"http://{HOST}:{port}")
    command = [str(installed("install-python.sh", "aws") / "bin/moto_server"), "--host", HOST, "--port", str(port)]
    with running(command, folder / "moto.log") as process:
        process.wait_until("moto answers", lambda: answers(f"{moto.endpoint}/moto-api/"))
        moto.create_bucket(BUCKET)
        yield moto


@dataclass(frozen=True)
class Gateway:
    uri: str

    def counts(self) -> dict[str, int]:
        """How many keys were vended and how many refused as expired, and the like."""
        counts: dict[str, int] = requests.get(f"{self.uri}/counts", timeout=PATIENCE_SECONDS).json()
        return counts


@contextmanager
def start_gateway(folder: Path, catalog: str, store: Seaweed | None = None) -> Iterator[Gateway]:
    """Lets only signed requests through to a REST catalog. Given a store, it also vends keys for it."""
    [port] = free_ports(1)
    settings = {
        "port": port,
        "catalog": catalog,
        "signer": asdict(SIGNER),
        "scope": [SIGNING["rest.signing-name"], SIGNING["rest.signing-region"]],
        "store": store and {"endpoint": store.s3_endpoint, "region": REGION, **asdict(READER)},
    }
    python, script = installed("install-python.sh", "aws") / "bin/python", Path(__file__).with_name("aws_gateway.py")
    gateway = Gateway(f"http://{HOST}:{port}")
    with running([str(python), "-P", str(script), json.dumps(settings)], folder / "gateway.log") as process:
        process.wait_until("the gateway answers", lambda: answers(f"{gateway.uri}/counts"))
        yield gateway
