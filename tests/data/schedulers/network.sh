# Sourced by a server's script, which runs as the first process of new namespaces, in an empty folder.
set -eu
ip link set lo up
# Name look-ups fail with no address besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
hostname localhost

# Waits for a condition, and shows the logs if it never holds.
until_true() {
    for _ in $(seq 600); do
        eval "$1" >/dev/null 2>&1 && return
        sleep 0.2
    done
    find . -name '*.log' -o -name messages | xargs tail >&2
    exit 1
}

# Every server dies with this process, once the test closes its input.
serve() {
    echo ready
    read -r _ || true
}
