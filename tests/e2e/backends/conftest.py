import pytest

from support.cli import HAS_PEERS, write_files
from support.relay import Relay
from support.sandboxes import S3, Command, Directory, Ext4, Podman, Upload, tar_of, zip_of
from support.world import SECRET, World


def s3_variants(folder, s3, relay):
    write_files(folder, {"wrong": "not-the-secret-key"})
    relayed = f"http://127.0.0.1:{relay.server.server_address[1]}/{s3.bucket}"
    return {
        "s3-relayed": s3.config | {"url": relayed, "tries": 2},
        "s3-named": s3.config | {"url": s3.config["url"].replace("127.0.0.1", "localhost")},
        "s3-impatient": s3.config | {"wait": "1ms"},
        "s3-denied": s3.config | {"secretKeyFile": f"{folder}/wrong"},
    }


def variants(folder, boxes):
    docker, command = boxes["docker"], boxes["command"]
    write_files(folder, {"secret": SECRET})
    secrets = {"secrets": {"TOKEN": f"{folder}/secret"}, "secretFiles": {"KEY": f"{folder}/secret"}}
    survey = f'echo "$TOKEN" >&2; cd /tmp; find {folder.parent} / -maxdepth 3 > seen.txt 2>&-;'
    survey += f'[ "$TOKEN $(cat $KEY)" = "{SECRET} {SECRET}" ] && cat seen.txt >&2 && cat "$1"'
    return {
        **docker.variants(),
        "directory-kept": boxes["directory"].config | {"keep": True},
        "ext4-inner": boxes["ext4"].config | {"outputs": "/work/out"},
        "command-failing": command.script(
            'cat "$1"; echo "$TOKEN" >&2; exit 3', tries=2, **secrets
        ),
        "command-cut": command.script('head -c 1024 "$1"'),
        "command-hanging": command.script("sleep 60", tries=1, timeout="200ms"),
        "command-endless": command.script("cat /dev/zero"),
        "command-survey": command.script(survey, **secrets),
        "command-clinging": command.config | {"dispose": ["/bin/false", "{ref}"]},
        "command-missing": command.config | {"collect": ["/opt/absent", "{ref}"]},
    }


@pytest.fixture(scope="session")
def world(tmp_path_factory, suite_servers, request):
    folder = tmp_path_factory.mktemp("backends")
    boxes = {box.name: box(folder / box.name) for box in (Directory, Ext4, Command)}
    docker = boxes["docker"] = Podman()
    request.addfinalizer(docker.close)
    relays = {"docker": Relay(str(docker.socket), docker.folder / "relay")}
    backends = variants(folder / "secrets", boxes)
    if HAS_PEERS:
        s3 = boxes["s3"] = S3(folder / "s3")
        request.addfinalizer(s3.store.stop)
        relays["s3"] = Relay(("127.0.0.1", int(s3.store.host.split(":")[1])))
        backends |= s3_variants(folder / "secrets", s3, relays["s3"])
    for relay in relays.values():
        request.addfinalizer(relay.close)
    backends |= {name: box.config for name, box in boxes.items()}
    boxes |= {"tar": Upload(lambda files: tar_of(files, "w:gz")), "zip": Upload(zip_of)}
    made = World.start(folder, suite_servers, boxes, relays, backends)
    request.addfinalizer(made.service.stop)
    return made
