# shellcheck shell=bash
# etcd, the API server, the controllers and the scheduler.

start_hub() {
  spawn hub unshare --net sleep infinity
  wait_for 10 hub grep -qx sleep "/proc/$(pid_of hub)/comm"
  in_hub ip -batch - <<END
link set lo up
link add nodes type bridge
address add $NODE_NET.1/24 dev nodes
link set nodes up
END
}

start_etcd() {
  local client=http://127.0.0.1:$((PORT + 1)) peer=http://127.0.0.1:$((PORT + 2))
  spawn_in_hub etcd etcd --name test --data-dir "$DIR/etcd" --unsafe-no-fsync --quota-backend-bytes $((8 << 30)) \
    --experimental-watch-progress-notify-interval 1s \
    --logger zap --log-level warn --heartbeat-interval 100 --election-timeout 500 \
    --listen-client-urls "$client" --advertise-client-urls "$client" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "test=$peer"
  wait_for 60 etcd etcd_ctl endpoint health
}

start_apiserver() {
  local args=(--bind-address 0.0.0.0 --advertise-address "$NODE_NET.1") # Inside the hub.
  # Hand-made Node objects would keep the not-ready taint for good.
  ((NODES > 0)) || args=(--bind-address 127.0.0.1 --advertise-address 127.0.0.1
    --disable-admission-plugins TaintNodesByCondition)
  # shellcheck disable=SC2086
  spawn_in_hub apiserver kube-apiserver "${args[@]}" --secure-port "$PORT" \
    --etcd-servers "http://127.0.0.1:$((PORT + 1))" \
    --tls-cert-file "$PKI/apiserver.crt" --tls-private-key-file "$PKI/apiserver.key" \
    --client-ca-file "$PKI/ca.crt" --token-auth-file "$PKI/tokens.csv" \
    --authorization-mode Node,RBAC --allow-privileged \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$PKI/service-accounts.key" \
    --service-account-signing-key-file "$PKI/service-accounts.key" \
    --service-cluster-ip-range 10.215.0.0/16 --endpoint-reconciler-type none \
    --kubelet-certificate-authority "$PKI/ca.crt" --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate "$PKI/admin.crt" --kubelet-client-key "$PKI/admin.key" \
    $APISERVER_ARGS
  ((NODES == 0)) || start_relay 127.0.0.1
  # Only Linux has loopback addresses beyond the first.
  [[ $OSTYPE != linux* ]] || start_relay 127.0.0.2
  wait_for 180 apiserver apiserver_ready
}

# curl starts in a tenth of the time that kubectl takes.
apiserver_ready() {
  curl --silent --fail --max-time 5 --noproxy '*' --cacert "$PKI/ca.crt" \
    --cert "$PKI/admin.crt" --key "$PKI/admin.key" "https://127.0.0.1:$PORT/readyz"
}

# start_relay ADDRESS: leads a loopback address of the machine to the API server.
start_relay() {
  local target=TCP:127.0.0.1:$PORT,nodelay
  ((NODES == 0)) || target="EXEC:$(hub_prefix) socat STDIO TCP\\:127.0.0.1\\:$PORT\\,nodelay,nofork"
  spawn "relay-$1" socat "TCP-LISTEN:$PORT,bind=$1,reuseaddr,fork,nodelay,backlog=128" "$target"
}

start_controllers() {
  ((CONTROLLERS)) || return 0
  local common=(--kubeconfig "$PKI/admin.kubeconfig" --secure-port 0 --leader-elect=false
    --kube-api-qps 500 --kube-api-burst 1000)
  # Without kubelets, leave hand-made nodes and their pods alone.
  local controllers='*'
  ((NODES > 0)) || controllers+=,-node-lifecycle-controller,-pod-garbage-collector-controller
  spawn_in_hub controller-manager kube-controller-manager "${common[@]}" \
    --controllers "$controllers" --root-ca-file "$PKI/ca.crt" \
    --service-account-private-key-file "$PKI/service-accounts.key" \
    --flex-volume-plugin-dir "$DIR/flex-volumes" --node-eviction-rate 10 \
    --node-monitor-period 1s --node-monitor-grace-period "${NODE_GRACE}s"
  spawn_in_hub scheduler kube-scheduler "${common[@]}"
}
