# shellcheck shell=bash
# A node's root file system and configuration.

# make_node_root N: the node's own files. /usr and the tools are mounted read-only later.
make_node_root() {
  local name=node-$1 address=$NODE_NET.$((10 + $1)) root=$DIR/node-$1 link
  mkdir -p "$root"/{dev,proc,sys,run,tmp,root,usr,opt/tools,var/{lib,log}} \
    "$root"/etc/{kubernetes,containerd,cni/net.d}
  chmod 1777 "$root/tmp"
  for link in bin sbin lib lib64; do ln -s "usr/$link" "$root/$link"; done
  cp -a /etc/alternatives "$root/etc/"
  cp -L /etc/os-release "$root/etc/"
  echo "$name" >"$root/etc/hostname"
  echo "127.0.0.1 localhost $name" >"$root/etc/hosts"
  echo "nameserver 127.0.0.1" >"$root/etc/resolv.conf"
  openssl rand -hex 16 >"$root/etc/machine-id"
  make_image "$root/var/lib/busybox.tar" "$IMAGE" '["sh"]'
  make_image "$root/var/lib/pause.tar" "$PAUSE_IMAGE" '["sleep", "2147483647"]'
  cp "$DIR"/image/root/etc/{passwd,group} "$root/etc/"

  new_cert "$name" "/O=system:nodes/CN=system:node:$name" "DNS:$name,IP:$address"
  write_kubeconfig "$root/etc/kubernetes/kubeconfig" "$name" "$NODE_NET.1"
  cp "$PKI/ca.crt" "$PKI/$name".{crt,key} "$root/etc/kubernetes/"

  cat >"$root/etc/cni/net.d/10-pods.conflist" <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "pods", "isDefaultGateway": true,
  "ipam": {"type": "host-local", "subnet": "$POD_NET.$1.0/24"}}]}
END
  cat >"$root/etc/containerd/config.toml" <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$PAUSE_IMAGE"
  restrict_oom_score_adj = true # Lowering it takes CAP_SYS_RESOURCE, which root may lack.
  disable_apparmor = true
  cni.bin_dir = "/usr/lib/cni"
END
  cat >"$root/etc/kubernetes/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { x509: { clientCAFile: /etc/kubernetes/ca.crt } }
tlsCertFile: /etc/kubernetes/$name.crt
tlsPrivateKeyFile: /etc/kubernetes/$name.key
cgroupDriver: cgroupfs
clusterDNS: [127.0.0.1] # There is no DNS; this only avoids a warning event on every pod.
failSwapOn: false
makeIPTablesUtilChains: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
nodeLeaseDurationSeconds: 4 # Renewed every second.
nodeStatusUpdateFrequency: 2s
syncFrequency: 5s # A crashed container reads Error until the next sync, and only then CrashLoopBackOff.
configMapAndSecretChangeDetectionStrategy: Get # Watch gives stray FailedMount events.
imageGCHighThresholdPercent: 100 # A deleted image could not be pulled again.
evictionHard: { memory.available: 10Mi } # A full disk on the machine evicts nothing.
volumePluginDir: /var/lib/kubelet/volume-plugins
END
}
