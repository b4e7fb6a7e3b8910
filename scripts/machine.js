import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';

/** Why kubelets can't run on this machine, or undefined if they can. */
export function whyNoNodes() {
  if (process.platform !== 'linux') return 'kubelets need Linux';
  if (process.getuid() !== 0) return 'kubelets need root';
  if (!fs.existsSync('/sys/fs/cgroup/memory')) return 'the test kubelets need cgroup v1';
}

/** The path of the first of these programs that is on PATH. */
export function findProgram(...names) {
  const dirs = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  return names.flatMap((name) => dirs.map((dir) => path.join(dir, name))).find((file) => fs.existsSync(file));
}

export const findChromium = () => process.env.CHROMIUM || findProgram('chromium', 'chromium-browser', 'google-chrome');

/** The `code` command of a desktop VS Code that has a screen to open on. */
export function findDesktopEditor() {
  const hasScreen = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  return hasScreen ? findProgram(process.platform === 'win32' ? 'code.cmd' : 'code') : undefined;
}

export function isPortFree(port) {
  return new Promise((resolve) => {
    const server = net.createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
