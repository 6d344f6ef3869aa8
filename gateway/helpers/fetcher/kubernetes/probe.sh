# shellcheck shell=sh
# What the qualification's pods run, in BusyBox. An attempt is named, and a listener keeps the name
# of each one that reaches it. The kubelet would read a doubled dollar sign as a single one.
port=8080

# send NAME ADDRESS
send() {
    if [ -n "$2" ] && echo "$1" | timeout 10 nc -w 3 "$2" $port | grep -q heard; then
        echo "reached $1" >>/tmp/notes
    fi
}

# insist NAME ADDRESS: for an attempt that must succeed. A plugin may be slow to open a new pod.
insist() {
    for _ in 1 2 3 4 5; do
        [ -n "$2" ] && ! grep -q "reached $1" /tmp/notes || return 0
        send "$1" "$2"
        grep -q "reached $1" /tmp/notes || sleep 1
    done
}

# both send|insist NAME IPV4 IPV6
both() {
    "$1" "$2-ipv4" "$3" &
    "$1" "$2-ipv6" "$4"
    wait $!
}

touch /tmp/notes
case $1 in
serve)
    # The probe tries at its first instant, as a job could: some plugins close a new pod late.
    [ -z "${2:-}" ] || both send "$2" "$3" "$4"
    touch /tmp/started
    # shellcheck disable=SC2016
    exec nc -ll -p $port -e sh -c 'read -r name; echo "heard $name" >>/tmp/notes; echo heard'
    ;;
notes)
    cat /tmp/notes
    ;;
*)
    until [ -e /tmp/started ]; do sleep 1; done
    both "$@"
    ;;
esac
