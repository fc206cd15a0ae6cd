# What the test cluster's scripts share: where its files are, and where its programs are.
cache=${STATEHOOK_CACHE:-$HOME/.cache/statehook}
home=$(realpath -m "${NODE_HOME:-$cache/node}")
# Unlike the rest of the home, this is emptied at each start.
state=$home/state
export NODE_HOME=$home PATH=$cache/tools/kubernetes/bin:$PATH:/usr/sbin:/sbin

# The control plane's address. It is also the machines' router and DNS server.
control_plane=10.200.0.1
pod_network=10.244.0.0/16

fail() { echo "e2e/node: $*" >&2; exit 1; }

# Prints the names of the cluster's machines, whether they are on or off.
machines() { ls "$state/machines"; }

# Usage: address_of MACHINE, pods_of MACHINE
address_of() { echo "10.200.1.${1#node-}"; }
pods_of() { echo "10.244.${1#node-}.0/24"; }

# Usage: init_pid PID_FILE
# Prints the pid of a namespace's first process. The command line tells its parent from a pid that was used again.
init_pid() {
  local parent
  parent=$(cat "$1" 2>/dev/null) && grep -qzxF "$home" "/proc/$parent/cmdline" 2>/dev/null && pgrep -P "$parent"
}

# Usage: await SECONDS WHAT COMMAND...
await() {
  local deadline=$((SECONDS + $1))
  until "${@:3}" &>/dev/null; do
    ((SECONDS < deadline)) || fail "waited $1 s for $2"
    sleep 0.1
  done
}

# Usage: kill_namespace PID_FILE
# The kernel ends a first process only after all others of its namespace. Mounts and network go with the last.
kill_namespace() {
  local pid
  pid=$(init_pid "$1") || return 0
  kill -KILL "$pid"
  await 60 "process $pid to end" test ! -e "/proc/$pid"
}

# Usage: start COMMAND...
# Runs a component in the background, and appends to its log in $logs.
start() { "$@" &>>"$logs/${1##*/}" & }

# The zeros keep kube-proxy from setting conntrack's host-wide limits.
start_proxy() {
  start kube-proxy --kubeconfig "$state/kubeconfig" --proxy-mode iptables --cluster-cidr $pod_network \
    --oom-score-adj=0 --conntrack-max-per-core=0 --conntrack-tcp-timeout-established=0 \
    --conntrack-tcp-timeout-close-wait=0 "$@"
}
