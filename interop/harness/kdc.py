"""An MIT Kerberos KDC, for the servers' realm and for one of users that it trusts."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.jvm import listens
from harness.processes import HOST, free_ports, running
from harness.tools import installed

REALM = "LAKE.TEST"
USERS_REALM = "OFFICE.TEST"
EVERY_PROTECTION = "privacy,integrity,authentication"
"""What the servers offer, so that each client can choose."""
PRINCIPALS = ("hdfs/localhost", "HTTP/localhost", "hive/localhost", "spark", "lakehouse")


@dataclass(frozen=True)
class Kdc:
    folder: Path
    prefix: Path

    @property
    def krb5_conf(self) -> Path:
        return self.folder / "krb5.conf"

    @property
    def environment(self) -> dict[str, str]:
        """What MIT's programs need to find this realm."""
        return {
            "KRB5_CONFIG": str(self.krb5_conf),
            "KRB5_KDC_PROFILE": str(self.folder / "kdc.conf"),
            "PATH": f"{self.prefix}/bin:{self.prefix}/sbin:{os.environ['PATH']}",
        }

    def keytab(self, user: str) -> Path:
        return self.folder / f"{user}.keytab"

    def run(self, *command: str) -> None:
        subprocess.run(command, env=os.environ | self.environment, check=True, capture_output=True)

    def properties(self, user: str) -> dict[str, str]:
        """The catalog properties with which lakehouse logs in."""
        return {
            "kerberos.principal": f"{user}@{REALM}",
            "kerberos.keytab": str(self.keytab(user)),
            "kerberos.krb5-conf": str(self.krb5_conf),
        }


@contextmanager
def start_kdc(folder: Path) -> Iterator[Kdc]:
    [port] = free_ports(1)
    kdc = Kdc(folder, installed("install-conda.sh", "krb5", "1.22.2"))
    kdc.krb5_conf.write_text(f"""[libdefaults]
  default_realm = {REALM}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  rdns = false
  udp_preference_limit = 1

[realms]
  {REALM} = {{
    kdc = {HOST}:{port}
  }}
  {USERS_REALM} = {{
    kdc = {HOST}:{port}
  }}
""")
    (folder / "kdc.conf").write_text(f"""[kdcdefaults]
  kdc_listen = {HOST}:{port}
  kdc_tcp_listen = {HOST}:{port}

[realms]
  {REALM} = {{
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
    default_principal_flags = +preauth
  }}
  {USERS_REALM} = {{
    database_name = {folder}/users
    key_stash_file = {folder}/users-stash
    default_principal_flags = +preauth
  }}

[logging]
  default = STDERR
""")
    for realm in (REALM, USERS_REALM):
        kdc.run("kdb5_util", "-r", realm, "create", "-s", "-P", "master-password")
        kdc.run("kadmin.local", "-r", realm, "add_principal", "-pw", "trust", f"krbtgt/{REALM}@{USERS_REALM}")
    for principal in PRINCIPALS:
        kdc.run("kadmin.local", "add_principal", "-randkey", principal)
        kdc.run("kadmin.local", "ktadd", "-k", str(kdc.keytab(principal.partition("/")[0])), principal)
    command = [f"{kdc.prefix}/sbin/krb5kdc", "-n", "-r", REALM, "-r", USERS_REALM]
    with running(command, folder / "kdc.log", os.environ | kdc.environment) as process:
        process.wait_until("the KDC listens", lambda: listens(port))
        yield kdc
