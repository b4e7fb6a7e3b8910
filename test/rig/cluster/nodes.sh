# shellcheck shell=bash
# Nodes: a kubelet and containerd each, in cgroups and namespaces of their own.

# Prints, for each cgroup v1 hierarchy, its mount options and the folder of the caller's cgroup.
# Nodes are nested under the caller's cgroups, so that any limits on the caller hold for them.
own_cgroups() {
  local controllers path mount
  while IFS=: read -r _ controllers path; do
    mount=/sys/fs/cgroup/${controllers#name=}
    if [[ -n $controllers && -d $mount ]]; then echo "$controllers $mount${path%/}"; fi
  done </proc/self/cgroup
}

# make_cgroup FOLDER
make_cgroup() {
  local file
  mkdir -p "$1"
  for file in cpuset.cpus cpuset.mems; do # A new cpuset is empty and takes no process.
    if [[ -f $1/$file ]]; then cat "$1/../$file" >"$1/$file"; fi
  done
}

# Killing a node's PID 1 kills all its processes, but they take a moment to leave.
remove_cgroup() { [[ ! -d $1 ]] || find "$1" -depth -type d -exec rmdir {} +; }

# node_enter N: joins the node's cgroups, then makes its namespaces.
node_enter() {
  local parent
  while read -r parent; do
    make_cgroup "$parent/node-$1"
    echo $$ >"$parent/node-$1/cgroup.procs"
  done <"$DIR/run/cgroups"
  exec unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child \
    bash "$SELF" _node-init "$1"
}

# node_init N: PID 1 of a node.
node_init() {
  local name=node-$1 address=$NODE_NET.$((10 + $1)) device setting controllers peer
  (($$ == 1)) || die "_node-init is for this script's own use"
  hostname "$name"

  # /proc is still the machine's here, so the hub can be named.
  ip link set lo up
  ip link add eth0 type veth peer name "$name" netns "/proc/$(pid_of hub)/ns/net"
  in_hub ip link set "$name" master nodes up
  ip address add "$address/24" dev eth0
  ip link set eth0 up
  for ((peer = 1; peer <= NODES; peer++)); do
    ((peer == $1)) || ip route add "$POD_NET.$peer.0/24" via "$NODE_NET.$((10 + peer))"
  done

  mount --bind "$DIR/$name" "$DIR/$name"
  cd "$DIR/$name"
  mount --bind -o ro /usr usr
  mount --bind -o ro "$TOOLS" opt/tools
  mount -t tmpfs -o mode=755 tmpfs run

  # No disks in /dev, and no kernel log: the kubelet only needs to open /dev/kmsg.
  mount -t tmpfs -o mode=755 tmpfs dev
  for device in null zero full random urandom tty; do cp -a "/dev/$device" dev/; done
  mkdir dev/pts dev/shm
  mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
  ln -s pts/ptmx dev/ptmx
  ln -s /proc/self/fd dev/fd
  ln -s null dev/kmsg

  # Kernel settings are read-only, but for the node's own network. The machine-wide ones
  # that the kubelet insists on are covered with plain files that hold what it wants.
  mount -t proc proc proc
  mount --bind -o ro proc/sys proc/sys
  mount --bind proc/sys/net proc/sys/net
  mount -o remount,bind,rw proc/sys/net
  mkdir run/sysctl
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    echo "${setting#*=}" >"run/sysctl/${setting//\//.}"
    mount --bind "run/sysctl/${setting//\//.}" "proc/sys/${setting%=*}"
  done

  # Mounted in the cgroup namespace, each hierarchy shows only the node's subtree.
  mount -t sysfs -o ro sysfs sys
  mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
  own_cgroups | while read -r controllers _; do
    mkdir "sys/fs/cgroup/${controllers#name=}"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "sys/fs/cgroup/${controllers#name=}"
  done

  pivot_root . .
  umount --lazy .
  cd /
  mount --make-rshared /
  export PATH=/usr/sbin:/usr/bin:/opt/tools/bin

  containerd --log-level warn &
  wait_for 90 containerd test -S /run/containerd/containerd.sock
  ctr --namespace k8s.io images import /var/lib/pause.tar
  ctr --namespace k8s.io images import /var/lib/busybox.tar
  kubelet --config /etc/kubernetes/kubelet.yaml --kubeconfig /etc/kubernetes/kubeconfig \
    --node-ip "$address" --housekeeping-interval 1m &
  echo $! >/run/kubelet.pid
  wait # Meanwhile bash reaps orphans, as PID 1 must.
}

start_nodes() {
  local n parent
  own_cgroups | while read -r _ parent; do echo "$parent/test-cluster-$PORT"; done >"$DIR/run/cgroups"
  while read -r parent; do make_cgroup "$parent"; done <"$DIR/run/cgroups"
  for ((n = 1; n <= NODES; n++)); do
    make_node_root "$n"
    spawn "node-$n" CLUSTER_DIR="$DIR" CLUSTER_PORT="$PORT" CLUSTER_TOOLS="$TOOLS" \
      bash "$SELF" _node-enter "$n"
  done
}

# on_node NODE COMMAND...
on_node() {
  local parent init
  if [[ ${1:-} != node-* ]] || ! parent=$(pid_of "$1"); then die "no running node named '${1:-}'"; fi
  init=$(pgrep --parent "$parent")
  nsenter --target "$init" --all env -i PATH=/usr/sbin:/usr/bin:/opt/tools/bin "${@:2}"
}

# signal_kubelet NODE SIGNAL
signal_kubelet() { on_node "$1" sh -c "kill -$2 \$(cat /run/kubelet.pid)"; }
