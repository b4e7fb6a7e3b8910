import type { Pod } from '../../model/kinds.ts';
import { nodeLabelOf } from '../text.ts';
import { isOutage, OBSTACLES, obstacleStep, obstacleTitle } from './access.ts';
import type { Pattern } from './pattern.ts';

export function registryOf(image: string): string {
  const [first = '', ...rest] = image.split('/');
  return rest.length > 0 && /[.:]|^localhost$/.test(first) ? first : 'docker.io';
}

/** `ghcr.io/acme/shop:2.1` becomes `shop:2.1`. */
export const shortImage = (image: string): string =>
  image.slice(image.lastIndexOf('/') + 1).replace(/(@sha256:\w{7})\w+/, '$1');

/** Each node has a loopback of its own, so there is no one server behind it. */
const isLoopback = (registry: string): boolean => /^(localhost|127\.[\d.]+)(:|$)/.test(registry);

/** Why the kubelet could not pull `image` for `pod`. */
export function pullPatterns(image: string, pod: Pick<Pod, 'context' | 'namespace' | 'spec'>): Pattern[] {
  const name = shortImage(image);
  const registry = registryOf(image);
  const secrets = pod.spec.imagePullSecrets?.map((secret) => secret.name).join(', ');
  const client = {
    name: 'the node',
    trust: "install it in the container runtime's trust store on every node",
    credentials: `pull Secret ${secrets} in namespace ${pod.namespace}`,
  };
  const signInStep = secrets
    ? obstacleStep('auth', registry, client)
    : `The pod has no imagePullSecrets. Add a pull Secret for ${registry} in namespace ${pod.namespace}, or give the nodes access.`;
  const pushStep = `Correct the name or tag of ${image}, or push it.`;
  const says =
    (title: string, ...nextSteps: string[]) =>
    () => ({ title, nextSteps });

  return [
    [
      /couldn't parse image|invalid reference format|InvalidImageName/,
      says(`Image name ${name} is invalid`, `Correct ${image}: look for capitals, spaces or a placeholder left in it.`),
    ],
    [
      /not present with pull policy of Never/,
      says(
        `Image ${name} is not on the node, and may not be pulled`,
        'Load it onto the node, or change imagePullPolicy.',
      ),
    ],
    [
      /no match for platform|no matching manifest for/,
      says(
        `Image ${name} is not built for the node's platform`,
        "Build it for the node's architecture, or select other nodes.",
      ),
    ],
    [
      /no space left on device/,
      says(`No disk space on the node for image ${name}`, `Free or add disk space on ${nodeLabelOf(pod)}.`),
    ],
    [
      /repository does not exist or may require/,
      says(
        `Image ${name} does not exist, or needs credentials`,
        `The registry does not say which. ${pushStep}`,
        signInStep,
      ),
    ],
    ...OBSTACLES.map(([obstacle, pattern]): Pattern => [
      pattern,
      () => ({
        title: `Cannot pull image ${name}: ${obstacle === 'auth' && !secrets ? `registry ${registry} requires credentials` : obstacleTitle(obstacle, `registry ${registry}`)}`,
        nextSteps: [obstacle === 'auth' ? signInStep : obstacleStep(obstacle, registry, client)],
        sharedId: isOutage(obstacle) && !isLoopback(registry) ? `${pod.context}|${registry}#${obstacle}` : undefined,
      }),
    ]),
    [/not found|NotFound|manifest unknown|name unknown|_UNKNOWN/i, says(`Image ${name} not found`, pushStep)],
  ];
}
