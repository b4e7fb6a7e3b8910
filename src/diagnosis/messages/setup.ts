// Why the kubelet could not set a pod up: its volumes, its sandbox, or a container's configuration.
import { MISSING_DATA, type Pattern } from './pattern.ts';

export const CONFIG_PATTERNS: Pattern[] = [
  ...MISSING_DATA,
  [
    /runAsNonRoot and image (will run as root|has non-numeric user)|runAsUser breaks non-root policy/,
    ([why]) => ({
      title: why.includes('non-numeric')
        ? "runAsNonRoot is set, but the image's user is not numeric"
        : 'runAsNonRoot is set, but the container would run as root',
      nextSteps: ['Set securityContext.runAsUser to a number other than 0, or build the image with a numeric USER.'],
    }),
  ],
  [
    /no command specified/,
    () => ({ title: 'The container has no command', nextSteps: ['Set command, or give the image an entrypoint.'] }),
  ],
];

export const VOLUME_PATTERNS: Pattern[] = [
  ...MISSING_DATA,
  [
    /for volume "([^"]+)"[^\n]{0,40}references non-existent (secret|config) key: (\S+)/,
    ([volume, kind, key]) => ({
      title: `Key ${key} is missing from the ${kind === 'secret' ? 'Secret' : 'ConfigMap'} of volume ${volume}`,
      nextSteps: ["Add the key, or correct the volume's items."],
    }),
  ],
  [
    /hostPath type check failed: ([^\n]{1,200})/,
    ([why]) => ({
      title: `Host path ${why}`,
      nextSteps: ["Create it on the node, or correct the volume's path or type."],
    }),
  ],
  [
    /driver name (\S+) not found in the list of registered CSI drivers|does not contain driver (\S+)/,
    ([name, otherName], { context }) => ({
      title: `CSI driver ${name || otherName} is not running on the node`,
      nextSteps: ["Install the driver, or check that its DaemonSet has a ready pod on the pod's node."],
      sharedId: `${context}|${name || otherName}#driver`,
    }),
  ],
];
