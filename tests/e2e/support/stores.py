"""Real PostgreSQL and MinIO on loopback, and services that keep their state there."""

import glob
import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psycopg2
import yaml

from support.minio import Minio, free_port
from support.service import Caller, Service, eventually

# With LAZARET_TEST_STORE=postgres, every service that a fixture makes is on PostgreSQL and MinIO.
ON_POSTGRES = os.environ.get("LAZARET_TEST_STORE") == "postgres"

# What a crash of the server's processes cannot show is left out, for speed.
SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    "full_page_writes": "off",
    "shared_buffers": "32MB",
    "dynamic_shared_memory_type": "mmap",
    "max_connections": "300",
}


def children(pid):
    found = []
    for task in glob.glob(f"/proc/{pid}/task/*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):
            found += map(int, Path(task).read_text().split())
    return found


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def quick_folder():
    """Memory, if there is room: each test makes a database, of hundreds of files."""
    return "/dev/shm" if shutil.disk_usage("/dev/shm").free > 4 << 30 else None


class Postgres:
    """A server of its own. It refuses to run as root, so its folder is outside pytest's."""

    def __init__(self, is_durable=False):
        self.settings = SETTINGS | ({"fsync": "on", "full_page_writes": "on"} if is_durable else {})
        self.bin = max(Path("/usr/lib/postgresql").iterdir(), key=lambda p: float(p.name)) / "bin"
        place = None if is_durable else quick_folder()
        self.folder = Path(tempfile.mkdtemp(prefix="lazaret-postgres-", dir=place))
        self.port, self.password, self.process = free_port(), os.urandom(16).hex(), None
        self.run_as = {"cwd": self.folder}
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:
            owner = pwd.getpwnam("postgres")
            self.run_as |= {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                os.chown(path, owner.pw_uid, owner.pw_gid)
        # A linguistic collation, as most servers have, and unlike SQLite's order of bytes.
        subprocess.run(
            [self.bin / "initdb", "--no-sync", "--username=admin", "--pwfile=password"]
            + ["--auth=password", "--encoding=UTF8", "--locale=C.UTF-8"]
            + ["--locale-provider=icu", "--icu-locale=en", "data"],
            check=True,
            capture_output=True,
            **self.run_as,
        )
        self.start()
        self.sql("postgres", f"CREATE ROLE lazaret LOGIN PASSWORD '{self.password}'")

    def start(self):
        settings = [f"--{name}={value}" for name, value in self.settings.items()]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.bin / "postgres", "-D", "data", "-p", str(self.port), *settings],
                stdout=log,
                stderr=log,
                **self.run_as,
            )
        eventually(self.is_ready)

    def is_ready(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg2.OperationalError):
            return self.sql("postgres", "SELECT 1")

    def kill(self):
        """Every process at once, with no chance to say goodbye."""
        self.process.send_signal(signal.SIGSTOP)
        backends = children(self.process.pid)
        for pid in backends:
            os.kill(pid, signal.SIGKILL)
        eventually(lambda: not any(map(is_running, backends)))
        self.process.kill()
        self.process.wait()

    def close(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)

    def connect(self, database):
        return psycopg2.connect(
            host="127.0.0.1", port=self.port, user="admin", password=self.password, dbname=database
        )

    def sql(self, database, statement, *args):
        statement = re.sub(r"\$(\d+)", r"%(\1)s", statement.replace("%", "%%"))
        with closing(self.connect(database)) as db, db.cursor() as cursor:
            db.autocommit = True
            cursor.execute(statement, {str(i): a for i, a in enumerate(args, 1)})
            return cursor.fetchall() if cursor.description else []

    def make_database(self):
        """Owned by a role with no other privilege."""
        name = f"lazaret_{os.urandom(4).hex()}"
        self.sql("postgres", f"CREATE DATABASE {name} OWNER lazaret")
        return name


class Servers:
    def __init__(self, folder, is_durable=False):
        self.minio = Minio(folder / "minio").start()
        self.postgres = Postgres(is_durable)
        self.bucket = self.minio.make_bucket()

    def close(self):
        self.minio.stop()
        self.postgres.close()


class SharedStore:
    """An empty database, and a prefix in the bucket."""

    def __init__(self, servers):
        self.postgres, self.minio, self.bucket = servers.postgres, servers.minio, servers.bucket
        self.name = self.postgres.make_database()

    def sections(self, folder):
        """For a configuration. The secrets go into `folder`, for its owner."""
        secrets = {
            "database-password": self.postgres.password,
            "s3-access-key": self.minio.access_key,
            "s3-secret-key": self.minio.secret_key,
        }
        for name, secret in secrets.items():
            (folder / name).write_text(secret + "\n")
            os.chown(folder / name, folder.stat().st_uid, folder.stat().st_gid)
        return {
            "database": {
                "url": f"postgresql://lazaret@127.0.0.1:{self.postgres.port}/{self.name}",
                "passwordFile": str(folder / "database-password"),
            },
            "blobs": {
                "endpoint": self.minio.url,
                "bucket": self.bucket,
                "prefix": self.name,
                "accessKeyFile": str(folder / "s3-access-key"),
                "secretKeyFile": str(folder / "s3-secret-key"),
            },
        }

    def keys(self, digest=""):
        name = digest.removeprefix("sha256:")
        return self.minio.keys(self.bucket, f"{self.name}/" + (name and f"{name[:2]}/{name}"))


class Node(Service):
    """A service on either store. It starts on the embedded one, unless it is given `servers`."""

    store = None

    def __init__(self, folder, servers=None, **options):
        super().__init__(folder, **options)
        if servers:
            self.move_to(SharedStore(servers))
            self.console("migrate")
            shutil.rmtree(self.state / "migrated")

    def move_to(self, store):
        self.store = store
        self.configure(**store.sections(self.state))

    def sibling(self, folder):
        """The same installation and users, at a state folder that is not there yet."""
        other = object.__new__(Node)
        other.__dict__ = {**self.__dict__, "process": None, "url": None, "listen": "127.0.0.1:0"}
        other.state, other.log = folder / "state", folder / "service.log"
        other.callers = {name: other.caller(caller) for name, caller in self.callers.items()}
        other.anonymous = Caller(other)
        return other

    def peer(self, folder, **config):
        """Another node on the same shared store, set up as docs/operators/cluster.md says."""
        other = self.sibling(folder)
        other.state.mkdir(mode=0o700)
        (other.state / "keys").symlink_to(self.state / "keys")
        keys = yaml.safe_load((self.state / "lazaret.yaml").read_text())
        (other.state / "lazaret.yaml").write_text(yaml.safe_dump({**keys, **config}))
        return other

    def caller(self, caller):
        """The same credential, sent to this node."""
        return Caller(self, caller.token, caller.name)

    def sql(self, statement, *args):
        if not self.store:
            return super().sql(statement, *args)
        return self.store.postgres.sql(self.store.name, statement, *args)

    def blob_places(self, digest=""):
        """Where the bytes of one blob are, or of all."""
        name = digest.removeprefix("sha256:")
        return self.store.keys(digest) if self.store else [*self.state.glob(f"blobs/*/{name}*")]

    def read_blob(self, place):
        return self.store.minio.get(self.store.bucket, place) if self.store else place.read_bytes()

    def change_blob(self, digest, change):
        """A change that gives None loses the blob."""
        (place,) = self.blob_places(digest)
        changed = change(self.read_blob(place))
        if not self.store:
            place.unlink()
            if changed is not None:
                place.write_bytes(changed)
        elif changed is None:
            self.store.minio.delete(self.store.bucket, place)
        else:
            self.store.minio.put(self.store.bucket, place, changed)
