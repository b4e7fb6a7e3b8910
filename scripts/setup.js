// Installs what a task needs and the machine lacks. Runs on Node 20, before any npm package is there.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { findChromium, findProgram, whyNoNodes } from './machine.js';
import { environmentDir, ROOT } from './paths.js';

const KUBERNETES_VERSION = '1.34.3'; // From 1.35 the kubelet refuses cgroup v1 by default.
const KUBERNETES_PARTS = ['server', 'client', ...(process.platform === 'linux' ? ['node'] : [])];

const CONDA_PACKAGES = {
  editor: ['code-server=4.114.0', 'nodejs=22'],
  kubernetes: ['etcd=3.4.16', ...KUBERNETES_PARTS.map((part) => `kubernetes-${part}=${KUBERNETES_VERSION}`)],
  k9s: ['k9s'],
};

// Each Debian package, with a program or a file that shows it is there.
const CONTROL_PLANE_PACKAGES = {
  openssl: 'openssl',
  curl: 'curl',
  ...(process.platform === 'linux' && { socat: 'socat' }),
};
const NODE_PACKAGES = {
  containerd: '/usr/bin/containerd',
  runc: '/usr/sbin/runc',
  'containernetworking-plugins': '/usr/lib/cni/bridge',
  'busybox-static': '/usr/share/doc/busybox-static',
  iproute2: 'ip',
  procps: 'pgrep',
};

/** A fault of the machine, which needs no stack trace. */
export class SetupError extends Error {}

function install(program, args, env) {
  console.error(`Setting up: ${program} ${args.join(' ')}`);
  const options = {
    cwd: ROOT,
    stdio: ['ignore', 2, 2],
    env: { ...process.env, ...env },
    shell: process.platform === 'win32',
  };
  const { status, error } = spawnSync(program, args, options);
  if (status !== 0) throw new SetupError(`${program} ${args[0]} failed: ${error?.message ?? 'see its output above'}.`);
}

export function ensureConda(environment) {
  const dir = environmentDir(environment);
  const records = path.join(dir, 'conda-meta');
  const installed = fs.existsSync(records) ? fs.readdirSync(records) : [];
  const specs = CONDA_PACKAGES[environment];
  if (specs.every((spec) => installed.some((record) => record.startsWith(spec.replace('=', '-'))))) return;

  const micromamba = process.env.MAMBA_EXE || findProgram('micromamba');
  if (!micromamba)
    throw new SetupError(`micromamba is needed to install ${specs.join(', ')}. Put it on PATH and try again.`);
  fs.rmSync(dir, { recursive: true, force: true });
  install(micromamba, [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    dir,
    '--override-channels',
    '-c',
    'conda-forge',
    ...specs,
  ]);
}

function ensureDebian(packages) {
  const isThere = (sign) => (path.isAbsolute(sign) ? fs.existsSync(sign) : findProgram(sign));
  const missing = Object.keys(packages).filter((name) => !isThere(packages[name]));
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) {
    throw new SetupError(`Install these and try again. On Debian: sudo apt-get install ${missing.join(' ')}`);
  }
  install('apt-get', ['update', '-qq']);
  install('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...missing], {
    DEBIAN_FRONTEND: 'noninteractive',
  });
}

export function ensureNodeModules() {
  const packagesOf = (file) => (fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')).packages : {});
  const installed = packagesOf(path.join(ROOT, 'node_modules', '.package-lock.json'));
  const locked = Object.entries(packagesOf(path.join(ROOT, 'package-lock.json')));
  const isBehind = ([dir, { version, optional }]) =>
    dir && (installed[dir] ? installed[dir].version !== version : !optional);
  if (locked.some(isBehind)) install('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}

/** What a task can ask for. */
export const NEEDS = {
  cluster() {
    ensureDebian({ ...CONTROL_PLANE_PACKAGES, ...(!whyNoNodes() && NODE_PACKAGES) });
    ensureConda('kubernetes');
  },
  kubectl: () => ensureConda('kubernetes'),
  editor: () => ensureConda('editor'),
  browser: () => ensureDebian({ chromium: findChromium() ?? 'chromium', git: 'git' }),
  k9s: () => ensureConda('k9s'),
};
