# shellcheck shell=bash
# Container images, made without a registry.

# make_image FILE NAME COMMAND_JSON: a one-layer busybox image in `docker save` format.
make_image() {
  local work=$DIR/image
  if [[ ! -f $work/layer.tar ]]; then
    mkdir -p "$work"/root/{bin,etc,root,tmp}
    cp /bin/busybox "$work/root/bin/"
    busybox --list | grep -vx busybox | while read -r applet; do
      ln -s busybox "$work/root/bin/$applet"
    done
    echo root:x:0:0:root:/root:/bin/sh >"$work/root/etc/passwd"
    echo root:x:0: >"$work/root/etc/group"
    chmod 1777 "$work/root/tmp"
    tar -C "$work/root" -cf "$work/layer.tar" .
  fi
  cat >"$work/config.json" <<END
{"os": "linux", "architecture": "$(dpkg --print-architecture)",
 "config": {"Env": ["PATH=/usr/sbin:/usr/bin:/sbin:/bin"], "Cmd": $3},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <"$work/layer.tar" | cut -c-64)"]}}
END
  echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$2\"], \"Layers\": [\"layer.tar\"]}]" \
    >"$work/manifest.json"
  tar -C "$work" -cf "$1" manifest.json config.json layer.tar
}
