#!/usr/bin/env bash
# Runs as root in the guest of scripts/test-systemd, as an operator would after installing.
set -euo pipefail
trap 'echo "FAILED at line $LINENO"; journalctl --no-pager -o cat -n 40 -u lazaret; sleep 1' ERR
state=/var/lib/lazaret
example=/usr/share/lazaret/examples/reconciliation
cgroup=/sys/fs/cgroup/system.slice/lazaret.service
cd /tmp

step() { echo "== $SECONDS s: $1"; }
lz() { runuser -u lazaret -- lazaret "$@" --state "$state"; }
says() { tee said && grep -q -- "$1" said; }
logged() { journalctl --no-pager -o cat _SYSTEMD_INVOCATION_ID="$started" | grep -- "$1"; }

# Starts the service, and waits for a line of its log.
start() {
    systemctl restart lazaret
    started=$(systemctl show --value -p InvocationID lazaret)
    until logged "$1"; do
        systemctl is-active --quiet lazaret || { sleep 2 && logged "$1"; }
        sleep 1
    done
}

order() {
    lazaret task create --profile "$1" --save-token agent.token \
        --input ledger="$2/ledger.csv" --input bank="$2/bank.csv"
}

# Leaves a right answer in the backend's folder, and pulls it.
pull() {
    local task
    task=$(order pulled@1 /opt/test/clean)
    install -d -o lazaret "$2/$task"
    install -o lazaret /opt/test/clean/out/mismatches.csv "$2/$task"
    lazaret job pull --wait --token-file agent.token "$task" "$1" | says released
    [[ -z $(ls -A "$2") ]]
    rm agent.token
}

step "install"
systemctl --version | sed -n 1p
uname -r
[[ $(stat -f -c %T /sys/fs/cgroup) == cgroup2fs && $(ls /sys/class/net) == lo ]]
/opt/test/postinst configure
install -d -o lazaret /srv/outputs /var/outputs
cat >>"$state/lazaret.yaml" <<END
allowTestSignatures: true
backends:
  usual: {type: directory, path: /srv/outputs}
  elsewhere: {type: directory, path: /var/outputs}
END

step "a folder that the unit makes read-only stops the start, until it is allowed"
start ReadWritePaths=/var/outputs
mkdir /etc/systemd/system/lazaret.service.d
printf '[Service]\nReadWritePaths=/var/outputs\n' >/etc/systemd/system/lazaret.service.d/override.conf
systemctl daemon-reload
start http://127.0.0.1:8700
LAZARET_TOKEN=$(lz user add --token --role requester,reviewer --clearance confidential me)
export LAZARET_TOKEN

step "the signer and the launcher come back, and pulled folders are disposed of"
while read -r pid; do
    case $(readlink "/proc/$pid/exe") in */lazaret-signer | */lazaret-launcher) kill -KILL "$pid" ;; esac
done <"$cgroup/lazaret-service/cgroup.procs"
printf 'name: pulled\nversion: 1\npolicy: invoice-reconciliation\nbackends: [usual, elsewhere]\n' >pulled.yaml
LAZARET_TOKEN=$(lz user add --token --tenant operator --role admin admin) lazaret profile publish pulled.yaml
pull usual /srv/outputs
pull elsewhere /var/outputs

step "qualify, from a shell, judges the service's cgroup"
lz qualify --json reconciliation@1 >evidence.json || { cat evidence.json && false; }
grep -o '"memory": *"cgroup-v2"' evidence.json

step "a job is released"
task=$(order reconciliation@1 "$example")
lazaret job submit --wait --token-file agent.token "$task" "$example/reconcile.py" | says released
rm agent.token
lazaret release download --to reports

step "doctor, from a shell, judges the service's cgroup"
lz doctor | says "^ok .*cgroups .*version 2, under $cgroup"

step "it stops cleanly"
systemctl stop lazaret
[[ $(systemctl show --value -p Result lazaret) == success && ! -e $cgroup ]]
echo PASSED
sleep 1 # for the console
