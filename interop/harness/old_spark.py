"""Spark 3.3 with Iceberg 1.3, in a process of its own, as one Python cannot hold two Sparks."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pyspark.sql import Row

from harness.spark import catalog_settings, local_settings
from harness.tools import installed


class SeparateSpark:
    """The Spark of the given Python, in a JVM of its own."""

    def __init__(self, folder: Path, python: Path, more_settings: Mapping[str, str]) -> None:
        settings = local_settings(folder) | dict(more_settings)
        self._log = folder / "spark.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [python, "-P", Path(__file__).with_name("separate_spark_process.py"), json.dumps(settings)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=folder,
                env={key: value for key, value in os.environ.items() if key != "SPARK_HOME"}
                | {"PYSPARK_PYTHON": str(python)},
            )

    def add_catalog(self, name: str, properties: Mapping[str, str]) -> None:
        self.sql(*(f"SET `{key}`={value}" for key, value in catalog_settings(name, properties).items()))

    def sql(self, *statements: str) -> list[Row]:
        """Runs the statements and returns the rows of the last. Times and dates are text."""
        if not (self._process.stdin and self._process.stdout):
            raise RuntimeError("Spark has no pipes")
        print(json.dumps(statements), file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith("rows "):
                return [Row(**row) for row in json.loads(line.removeprefix("rows "))]
        raise RuntimeError(f"Spark failed on {statements}:\n{self._log.read_text()[-4000:]}")

    def stop(self) -> None:
        self._process.communicate()


class OldSpark(SeparateSpark):
    def __init__(self, folder: Path, more_settings: Mapping[str, str]) -> None:
        python = installed("install-python.sh", "spark-3.3") / "bin" / "python"
        jars = f"{installed('install-jars.sh', 'spark-3.3')}/*"
        super().__init__(folder, python, {"spark.driver.extraClassPath": jars, **more_settings})
