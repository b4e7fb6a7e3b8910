import fs from 'node:fs';

/** Why kubelets can't run on this machine, or undefined if they can. */
export function whyNoNodes() {
  if (process.platform !== 'linux') return 'kubelets need Linux';
  if (process.getuid() !== 0) return 'kubelets need root';
  if (!fs.existsSync('/sys/fs/cgroup/memory')) return 'the test kubelets need cgroup v1';
}
