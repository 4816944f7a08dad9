"""A real MariaDB or MySQL server on loopback."""

import getpass
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.processes import HOST, PATIENCE_SECONDS, free_ports, running
from harness.tools import installed

ADMIN, PASSWORD = "engine", "engine-password-4be1"
DATABASES = ("first_schema", "second_schema")


@dataclass(frozen=True)
class MySQL:
    scheme: str
    port: int

    @property
    def url(self) -> str:
        return f"{self.scheme}://{ADMIN}:{PASSWORD}@{HOST}:{self.port}"


def _prepare_mariadb(options: list[str]) -> list[str]:
    installed("install-system-packages.sh", "mariadb-server-core:mariadbd", "mariadb-client-core:my_print_defaults")
    _run(["mariadb-install-db", *options, "--skip-test-db", "--skip-name-resolve"])
    return ["/usr/sbin/mariadbd", *options, "--character-set-server=utf8mb4"]


def _prepare_mysql(options: list[str]) -> list[str]:
    program = str(installed("install-conda.sh", "mysql-server", "9.6") / "bin" / "mysqld")
    _run([program, *options, "--initialize-insecure"])
    return [program, *options, "--mysqlx=OFF", "--skip-log-bin"]


def _run(command: list[str]) -> None:
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=PATIENCE_SECONDS)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")


@contextmanager
def start_mysql(scheme: str, folder: Path) -> Iterator[MySQL]:
    """The scheme, mariadb or mysql, picks the server."""
    [port] = free_ports(1)
    statements = [f"CREATE USER {ADMIN} IDENTIFIED BY '{PASSWORD}'", f"GRANT ALL ON *.* TO {ADMIN} WITH GRANT OPTION"]
    statements += [f"CREATE DATABASE {name}" for name in DATABASES]
    (folder / "init.sql").write_text("".join(f"{statement};\n" for statement in statements))
    prepare = _prepare_mariadb if scheme == "mariadb" else _prepare_mysql
    command = [
        *prepare(["--no-defaults", f"--datadir={folder / 'data'}", f"--user={getpass.getuser()}"]),
        f"--bind-address={HOST}",
        f"--port={port}",
        "--socket=mysql.sock",
        f"--init-file={folder / 'init.sql'}",
        "--skip-name-resolve",
        "--innodb-flush-log-at-trx-commit=0",
    ]
    with running(command, folder / "server.log") as process:
        process.wait_until("the server is ready", lambda: "ready for connections" in process.log.read_text())
        yield MySQL(scheme, port)
