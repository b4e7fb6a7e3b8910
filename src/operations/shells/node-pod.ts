// The pod behind a node shell, and the shell to run in it.
import { randomBytes } from 'node:crypto';
import type { V1Container, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { type Node, NODE_SHELL_LABEL } from '../../model/kinds.ts';
import { BUSYBOX_IMAGE, keeperContainer } from './keeper.ts';
import { bestShell, posixProgram, type Program, WINDOWS_SHELLS } from './programs.ts';

export const WINDOWS_IMAGE = 'mcr.microsoft.com/oss/kubernetes/windows-host-process-containers-base-image:v1.0.0';
export const CONTAINER = 'shell';
export const LIFETIME_HOURS = 8;
const MAX_NODE_NAME_CHARS = 40;

export interface NodePodOptions {
  owner: string;
  image?: string;
  /** The kubelet admits a critical pod to a node that is full or under pressure, and evicts others to make room. */
  critical?: boolean;
  silenceS?: number;
}

export type Host = 'linux' | 'shell-less' | 'windows';

/** A node that can't be read is taken for Linux. */
export function hostOf(node: Node | undefined): Host {
  const { operatingSystem = node?.labels['kubernetes.io/os'], osImage = '' } = node?.status.nodeInfo ?? {};
  if (operatingSystem === 'windows') return 'windows';
  return /^(Talos|Bottlerocket)/.test(osImage) ? 'shell-less' : 'linux';
}

const PRIVILEGED = { privileged: true, runAsUser: 0 };

const HOST_ACCESS: Record<Host, { pod: Partial<V1PodSpec>; container?: Partial<V1Container> }> = {
  linux: { pod: { hostPID: true, hostIPC: true }, container: { securityContext: PRIVILEGED } },
  'shell-less': {
    pod: { hostPID: true, hostIPC: true, volumes: [{ name: 'host', hostPath: { path: '/' } }] },
    container: {
      securityContext: PRIVILEGED,
      // Without propagation, our copies of the host's mounts would keep other pods' volumes from being detached.
      volumeMounts: [{ name: 'host', mountPath: '/host', mountPropagation: 'HostToContainer' }],
    },
  },
  windows: {
    pod: {
      os: { name: 'windows' },
      securityContext: { windowsOptions: { hostProcess: true, runAsUserName: 'NT AUTHORITY\\SYSTEM' } },
    },
  },
};

export const imageFor = (host: Host, image?: string): string =>
  image || (host === 'windows' ? WINDOWS_IMAGE : BUSYBOX_IMAGE);

export function nodePod(nodeName: string, host: Host, options: NodePodOptions, resources: object = {}): V1Pod {
  const { pod, container } = HOST_ACCESS[host];
  const keeper = keeperContainer(CONTAINER, imageFor(host, options.image), host === 'windows', options.silenceS);
  const shortName = nodeName.split('.')[0]?.slice(0, MAX_NODE_NAME_CHARS);
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      // Not generateName: the pod must be ours to delete even if the answer to its creation is lost.
      name: `node-shell-${shortName}-${randomBytes(4).toString('hex')}`,
      labels: { [NODE_SHELL_LABEL]: options.owner },
    },
    spec: {
      // Past the scheduler, so that a cordon does not count.
      nodeName,
      tolerations: [{ operator: 'Exists' }],
      priorityClassName: options.critical ? 'system-node-critical' : undefined,
      restartPolicy: 'Never',
      activeDeadlineSeconds: LIFETIME_HOURS * 3600,
      terminationGracePeriodSeconds: 0,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      hostNetwork: true,
      ...pod,
      containers: [{ ...keeper, ...container, resources }],
    },
  };
}

const ON_HOST = 'nsenter -t 1 -m -u -i -n -p -- /bin/sh -c';

const imageShell = (why: string, hostRoot: string) =>
  `echo "${why}, so this is the image's shell. The host's files are in ${hostRoot}."; cd ${hostRoot}; ${bestShell()}`;

export const NODE_PROGRAMS: Record<Host, Program[]> = {
  linux: [
    posixProgram(
      `${ON_HOST} : && exec ${ON_HOST} 'cd; ${bestShell('-l', '/bin/sh')}'; ` +
        imageShell('No shell of the host starts', '/proc/1/root'),
    ),
  ],
  'shell-less': [posixProgram(imageShell('The host has no shell', '/host'))],
  windows: WINDOWS_SHELLS,
};
