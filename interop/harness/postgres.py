"""A real PostgreSQL server on loopback, with password authentication."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from harness.processes import HOST, PATIENCE_SECONDS

SCRIPT = Path(__file__).parents[2] / "scripts" / "with-postgres.sh"


@dataclass(frozen=True)
class Postgres:
    port: int
    user: str
    password: str
    programs: Path

    def url(self, database: str) -> str:
        return f"postgres://{self.user}:{self.password}@{HOST}:{self.port}/{database}?sslmode=disable"

    def sql(self, statements: str, database: str = "postgres") -> list[list[str]]:
        """Runs statements as the superuser, and returns the rows that they give."""
        flags = ["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]
        result = subprocess.run(
            [self.programs / "psql", *flags, "--field-separator=\t", self.url(database)],
            input=statements,
            text=True,
            capture_output=True,
            check=False,
            timeout=PATIENCE_SECONDS,
        )
        if result.returncode != 0:
            raise RuntimeError(f"psql failed: {result.stderr}")
        return [line.split("\t") for line in result.stdout.splitlines()]

    def create_database(self, name: str) -> str:
        """Returns the new database's address."""
        quoted = name.replace('"', '""')
        self.sql(f'CREATE DATABASE "{quoted}"')
        return self.url(name)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Shuts the server down, and starts it again afterwards."""
        data = Path(self.sql("SHOW data_directory")[0][0])

        def control(*arguments: str) -> None:
            command = [str(self.programs / "pg_ctl"), "--pgdata", str(data), "--silent", *arguments]
            subprocess.run(command, cwd=data, user=data.stat().st_uid, check=True, timeout=PATIENCE_SECONDS)

        control("stop", "--mode", "fast")
        try:
            yield
        finally:
            control("start", "--log", str(data.parent / "server.log"), "--options", f"-p {self.port}")


@contextmanager
def start_postgres() -> Iterator[Postgres]:
    # The script stops the server when its input ends, so the server never outlives this process.
    report_and_wait = 'echo "$LAKEHOUSE_TEST_POSTGRES"; echo "$LAKEHOUSE_POSTGRES_BIN"; exec cat'
    with subprocess.Popen(
        [SCRIPT, "sh", "-c", report_and_wait], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as script:
        lines = [script.stdout.readline().strip() for _ in range(2)] if script.stdout else [""]
        address = urlsplit(lines[0])
        if not (address.port and address.username and address.password):
            raise RuntimeError(f"{SCRIPT} did not start PostgreSQL; its messages are on standard error")
        yield Postgres(address.port, address.username, address.password, Path(lines[1]))
