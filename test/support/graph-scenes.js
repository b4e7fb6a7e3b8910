// Clusters worth drawing, as nested lists of objects with their statuses.
import * as objects from '../unit/diagnosis/support/objects.js';

const { crashing, dependant, deployed, gitRepository, kustomization, unpullable } = objects;

export const source = gitRepository('flux-system');

/** Three old pods serve on, and a new one can't pull its image. The Deployment is first. */
export function badRollout(name, namespace = 'shop') {
  const status = { replicas: 4, updatedReplicas: 1 };
  const old = deployed(name, [{}, {}, {}], {
    namespace,
    hash: '6d4b7f9c85',
    image: `ghcr.io/acme/${name}:2.0`,
    status,
  });
  const [, ...fresh] = unpullable(name, `ghcr.io/acme/${name}:2.1`, { namespace, hash: 'c9897f486', revision: 2 });
  return [...old, ...fresh];
}

export const healthy = (name, replicas = 3, namespace = 'shop') =>
  deployed(name, Array(replicas).fill({}), { namespace, hash: '58c6d7b9f4' });

export const crashLoop = (name, replicas, namespace = 'shop') =>
  deployed(name, Array(replicas).fill({ main: crashing() }), { namespace, hash: '7f5c9d8b64' });

/** A Kustomization that applies the first object of each of `workloads`. */
export const app = (name, workloads, status, options) => [
  kustomization(name, { objects: workloads.map(([first]) => first), ...status }, options),
  workloads,
];

export const waitsForHealth = (name, namespace = 'shop') =>
  objects.failed(
    'HealthCheckFailed',
    `health check failed after 5m0s: timeout waiting for: [Deployment/${namespace}/${name} status: 'InProgress']`,
  );

export const dependingOn = (...names) => ({ spec: { dependsOn: names.map((name) => ({ name })) } });

/** `apps` waits for `platform`, which waits for `infra`, whose Deployment has a bad image. */
export function dependencyChain() {
  const web = healthy('web');
  return [
    source,
    app('infra', [badRollout('gateway', 'edge'), healthy('dns', 2, 'edge')], waitsForHealth('gateway', 'edge')),
    dependant('platform', ['infra']),
    dependant('apps', ['platform'], { objects: [web[0]] }),
    web,
  ];
}

/** `count` applications on one source and one dependency. Each `failEvery`-th is broken. */
export function manyApps(count, { failEvery = 50, replicas = 10 } = {}) {
  const apps = Array.from({ length: count }, (_, index) => {
    const [name, namespace] = [`service-${index}`, `team-${index % 10}`];
    const broken = () =>
      index % (2 * failEvery) === 0 ? badRollout(name, namespace) : crashLoop(name, replicas, namespace);
    const workload = index % failEvery === 0 ? broken() : healthy(name, replicas, namespace);
    return app(`app-${index}`, [workload], {}, dependingOn('infra'));
  });
  return [source, app('infra', [healthy('dns', 2, 'edge')]), apps];
}
