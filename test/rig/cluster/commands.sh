# shellcheck shell=bash
# What each command of `cluster` does.

cmd_up() {
  NODES=${CLUSTER_NODES:-2}
  CONTROLLERS=${CLUSTER_CONTROLLERS:-1}
  NODE_GRACE=${CLUSTER_NODE_GRACE:-10}
  APISERVER_ARGS=${CLUSTER_APISERVER_ARGS:-}

  [[ -x $TOOLS/bin/kube-apiserver ]] || die "nothing in $TOOLS; run: npm test"
  [[ -z $(ls -A "$DIR" 2>/dev/null) ]] || die "$DIR is not empty"
  ((NODES == 0 || CONTROLLERS)) || die "nodes need the controllers"

  umask 022
  mkdir -p "$DIR"/{log,run,pki}
  chmod 700 "$DIR"
  printf '%s=%q\n' PORT "$PORT" NODES "$NODES" CONTROLLERS "$CONTROLLERS" \
    NODE_GRACE "$NODE_GRACE" APISERVER_ARGS "$APISERVER_ARGS" >"$DIR/settings"

  make_credentials
  ((NODES == 0)) || start_hub
  start_etcd
  start_apiserver
  start_controllers
  ((NODES == 0)) || start_nodes
}

# The cluster lives as long as standard input stays open, so it ends with its owner, however that ends.
cmd_run() {
  trap 'tail -n 8 "$DIR"/log/* >&2 || true; cmd_down' EXIT
  trap exit INT TERM HUP PIPE
  cmd_up
  trap cmd_down EXIT
  echo started
  read -r _ || true
}

# Mounts and network namespaces belong to processes, and vanish with them.
stop_all() {
  local file cgroup
  for file in "$DIR"/run/*.pid; do stop "$(basename "$file" .pid)"; done
  [[ -f $DIR/run/cgroups ]] || return 0
  while read -r cgroup; do
    wait_for 30 "$cgroup to empty" remove_cgroup "$cgroup"
  done <"$DIR/run/cgroups"
}

cmd_down() {
  [[ -f $DIR/settings && -d $DIR/pki ]] || return 0 # Never delete a folder `up` did not make.
  stop_all
  rm -rf "$DIR"
}

# The controllers stop too, or they would take the outage for the nodes' silence.
cmd_stop_apiserver() {
  local name
  for name in controller-manager scheduler relay-127.0.0.{1,2} apiserver; do stop "$name"; done
}

cmd_start_apiserver() {
  gone apiserver || return 0
  etcd_ctl put /test-cluster/restart "$RANDOM" >/dev/null # Makes every earlier revision stale.
  start_apiserver
  start_controllers
}

cmd_compact() {
  etcd_ctl put /test-cluster/compact 1 >/dev/null
  etcd_ctl compact "$(etcd_ctl put /test-cluster/compact 2 -w fields | awk '/"Revision"/ { print $3 }')"
}

cmd_load_image() {
  local name n
  for name; do
    make_image "$DIR/image/extra.tar" "$name" '["sh"]'
    for ((n = 1; n <= NODES; n++)); do
      on_node "node-$n" ctr --namespace k8s.io images import - <"$DIR/image/extra.tar" >/dev/null
    done
  done
}
