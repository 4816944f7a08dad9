"""Emulators of Google Cloud Storage and Azure Storage."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import requests
from pyarrow.fs import AzureFileSystem, FileSystem, GcsFileSystem

from harness.processes import HOST, PATIENCE_SECONDS, answers, free_ports, running
from harness.seaweed import BUCKET
from harness.tools import installed

ACCOUNT = "acme"
ACCOUNT_KEY = base64.b64encode(b"azure-account-key-6b1f0e").decode()
NEVER = datetime(2100, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Emulator:
    endpoint: str
    properties: dict[str, str]
    """As PyIceberg spells them, and for lakehouse too."""
    filesystem: FileSystem


@contextmanager
def start_gcs(folder: Path) -> Iterator[Emulator]:
    """It checks no credentials. Google's client is given a token so that it does not look for one."""
    [port] = free_ports(1)
    endpoint = f"http://{HOST}:{port}"
    command = [
        str(installed("install-fake-gcs-server.sh")),
        *("-backend=memory", "-scheme=http", f"-host={HOST}", f"-port={port}", "-log-level=error"),
        *(f"-external-url={endpoint}", f"-public-host={HOST}:{port}"),
    ]
    with running(command, folder / "gcs.log") as process:
        process.wait_until("fake-gcs-server answers", lambda: answers(f"{endpoint}/storage/v1/b"))
        requests.post(f"{endpoint}/storage/v1/b", json={"name": BUCKET}, timeout=PATIENCE_SECONDS).raise_for_status()
        properties = {
            "gcs.service.host": endpoint,
            "gcs.oauth2.token": "unchecked",
            "gcs.oauth2.token-expires-at": str(int(NEVER.timestamp() * 1000)),
        }
        filesystem = GcsFileSystem(
            scheme="http",
            endpoint_override=f"{HOST}:{port}",
            access_token="unchecked",
            credential_token_expiration=NEVER,
        )
        yield Emulator(endpoint, properties, filesystem)


@contextmanager
def start_azurite(folder: Path) -> Iterator[Emulator]:
    [port] = free_ports(1)
    authority = f"{HOST}:{port}"
    command = [
        *("node", str(installed("install-azurite.sh")), "--blobHost", HOST, "--blobPort", str(port)),
        *("--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent"),
    ]
    environment = os.environ | {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{ACCOUNT_KEY}"}
    with running(command, folder / "azurite.log", environment) as process:
        process.wait_until("Azurite answers", lambda: answers(f"http://{authority}"))
        settings = {"account_name": ACCOUNT, "account_key": ACCOUNT_KEY}
        for service in ("blob", "dfs"):
            settings |= {f"{service}_storage_authority": authority, f"{service}_storage_scheme": "http"}
        filesystem = AzureFileSystem(**settings)
        filesystem.create_dir(BUCKET)
        properties = {"adls." + name.replace("_", "-"): value for name, value in settings.items()}
        yield Emulator(f"http://{authority}", properties, filesystem)
