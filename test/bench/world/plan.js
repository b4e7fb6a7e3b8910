// What a benchmark's cluster holds. Names and shapes follow from the seed.

export const SIZES = {
  tiny: { applications: 20, pods: 200 },
  usual: { applications: 200, pods: 2000 },
  large: { applications: 2000, pods: 20_000 },
  limit: { applications: 6000, pods: 60_000 },
};

export const PODS_ON_FULL_NODE = 110;
const PODS_PER_NODE = 50;
const APPLICATIONS_PER_NAMESPACE = 5;
const APPLICATIONS_PER_SOURCE = 20;
const FAILING_SHARE = 0.02;
const FAULTS = ['image', 'crash', 'config', 'unschedulable'];

const WORDS = 'billing cart catalog export feed gateway ledger mail media orders quotes risk search stock tax users';
const ROLES = 'api worker web sync cache indexer';
const SUFFIX_LETTERS = 'bcdfghjklmnpqrstvwxz2456789';

/** The Park-Miller generator. */
function randomFrom(seed) {
  let state = (Math.abs(seed) * 7919 + 1) % 2_147_483_647;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  return {
    below,
    word: (words) => words.split(' ')[below(words.split(' ').length)],
    suffix: (length) => Array.from({ length }, () => SUFFIX_LETTERS[below(SUFFIX_LETTERS.length)]).join(''),
  };
}

export function planOf(size, seed) {
  const counts = SIZES[size];
  const { below, word, suffix } = randomFrom(seed);
  const names = (count, nameOf) => Array.from({ length: Math.ceil(count) }, (_, index) => nameOf(index));
  const namespaces = names(counts.applications / APPLICATIONS_PER_NAMESPACE, (index) => `${word(WORDS)}-${index}`);
  const sources = names(counts.applications / APPLICATIONS_PER_SOURCE, (index) => `deploy-${index}`);
  const nodes = names(counts.pods / PODS_PER_NODE, (index) => `pool-${suffix(5)}-${index}`);

  const applications = names(counts.applications, (index) => ({
    // The first sorts to the top of a view, where its changes are on screen.
    name: index === 0 ? `accounts-${word(ROLES)}` : `${word(WORDS)}-${word(ROLES)}-${index}`,
    namespace: namespaces[below(namespaces.length)],
    source: sources[below(sources.length)],
    version: `${1 + below(9)}.${below(30)}.${below(10)}`,
    settings: 6 + below(12),
    hasSidecar: below(4) === 0,
    revisions: names(1 + below(4), () => suffix(10)),
    pods: [],
  }));

  const failing = new Set();
  while (failing.size < Math.ceil(counts.applications * FAILING_SHARE))
    failing.add(applications[1 + below(applications.length - 1)]);
  [...failing].forEach((application, index) => (application.fault = FAULTS[index % FAULTS.length]));

  // Each has a pod, and of the rest a few applications have many.
  const pods = names(counts.pods, (index) => {
    const place =
      index < applications.length ? index : Math.max(below(applications.length), below(applications.length));
    const application = applications[place];
    const name = `${application.name}-${application.revisions.at(-1)}-${suffix(5)}`;
    const pod = { name, application, index, node: nodes[1 + below(nodes.length - 1)] };
    application.pods.push(pod);
    return pod;
  });
  const healthyPods = pods.filter(({ application }) => !application.fault && application !== applications[0]);
  for (const pod of healthyPods.slice(-PODS_ON_FULL_NODE)) pod.node = nodes[0];

  return { size, seed, namespaces, sources, nodes, applications, failing: [...failing], pods, healthyPods };
}
