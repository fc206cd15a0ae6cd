# What the node's scripts share: where its files are, and where its programs are.
cache=${STATEHOOK_CACHE:-$HOME/.cache/statehook}
home=$(realpath -m "${NODE_HOME:-$cache/node}")
# Unlike the rest of the home, this is emptied at each start.
state=$home/state
export NODE_HOME=$home PATH=$cache/tools/kubernetes/bin:$PATH:/usr/sbin:/sbin

fail() { echo "e2e/node: $*" >&2; exit 1; }
