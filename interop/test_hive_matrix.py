"""The drivers against the less common settings of a metastore and of HDFS."""

import subprocess

import pytest

from harness.hadoop_drivers import KERBERIZED_TESTS, check_hdfs_driver, check_metastore_driver
from harness.hdfs import start_hdfs
from harness.kdc import start_kdc
from harness.metastore import start_metastore

pytestmark = pytest.mark.matrix


@pytest.fixture(scope="module")
def kdc(tmp_path_factory):
    with start_kdc(tmp_path_factory.mktemp("kdc")) as server:
        yield server


def test_framed_and_compact(tmp_path):
    settings = {f"hive.metastore.thrift.{name}.enabled": "true" for name in ("framed.transport", "compact.protocol")}
    with start_metastore(tmp_path, more=settings) as metastore:
        check_metastore_driver(metastore, {})


def test_tls(tmp_path):
    store, bundle = str(tmp_path / "server.jks"), tmp_path / "server.pem"
    keytool = ["keytool", "-keystore", store, "-storetype", "jks", "-storepass", "password", "-alias", "server"]
    names = ["-dname", "CN=localhost", "-ext", "SAN=DNS:localhost,IP:127.0.0.1"]
    subprocess.run([*keytool, "-genkeypair", "-keyalg", "RSA", "-keypass", "password", *names], check=True)
    bundle.write_bytes(subprocess.check_output([*keytool, "-list", "-rfc"]))
    settings = {"use.SSL": "true", "keystore.path": store, "keystore.password": "password"}
    more = {f"hive.metastore.{key}": value for key, value in settings.items()}
    with start_metastore(tmp_path, version=4, more=more) as metastore:
        check_metastore_driver(metastore, {"ssl.cabundle": str(bundle)})


@pytest.mark.parametrize("version", [3, 4])
def test_kerberized_metastore(version, kdc, tmp_path):
    with start_metastore(tmp_path, version=version, kdc=kdc) as metastore:
        check_metastore_driver(metastore, kdc.properties("lakehouse"), KERBERIZED_TESTS)


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({"dfs.data.transfer.protection": "authentication"}, id="authentication"),
        pytest.param({"dfs.data.transfer.protection": "integrity"}, id="integrity"),
        pytest.param({"dfs.encrypt.data.transfer.cipher.suites": ""}, id="privacy-without-aes"),
        pytest.param({"dfs.encrypt.data.transfer": "true"}, id="encrypt-data-transfer"),
    ],
)
def test_data_transfer_protection(settings, kdc, tmp_path):
    with start_hdfs(tmp_path, kdc, settings) as hdfs:
        check_hdfs_driver(hdfs, kdc.properties("lakehouse"), "^TestServerReads")
