import type { Discovery, KubeClient, ResourceType } from '../kube/api.ts';
import { SignInError } from '../kube/errors.ts';
import { shallowRef } from '../model/reactive.ts';
import { type Kind, kindId } from '../model/resource.ts';

const builtIn = (group: string, kind: string, plural: string, namespaced = true): ResourceType => ({
  group,
  version: 'v1',
  kind,
  plural,
  namespaced,
  verbs: ['get', 'list', 'watch'],
});

/** Every server has these, so their lists needn't wait a round trip for discovery. */
export const STANDARD_TYPES = [
  builtIn('', 'Node', 'nodes', false),
  builtIn('', 'Namespace', 'namespaces', false),
  builtIn('apps', 'Deployment', 'deployments'),
  builtIn('apps', 'StatefulSet', 'statefulsets'),
  builtIn('apps', 'DaemonSet', 'daemonsets'),
  builtIn('apps', 'ReplicaSet', 'replicasets'),
  builtIn('batch', 'Job', 'jobs'),
  builtIn('batch', 'CronJob', 'cronjobs'),
  builtIn('', 'Service', 'services'),
  builtIn('', 'PersistentVolumeClaim', 'persistentvolumeclaims'),
  builtIn('', 'Pod', 'pods'),
];

const CRD_TYPE = builtIn('apiextensions.k8s.io', 'CustomResourceDefinition', 'customresourcedefinitions', false);

/** Discovery trails a CRD's change by a moment, and on a busy server by more, so it is asked twice. */
const REDISCOVERY_DELAYS_MS = [300, 3000];
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 30_000;

const byKind = (types: ResourceType[]) => new Map(types.map((type) => [kindId(type), type]));

/** Which kinds the server has, kept current as CRDs come, change and go. Its reads are reactive. */
export class Catalog {
  readonly error = shallowRef<Error>();
  private readonly discovery = shallowRef<Discovery>();
  private readonly typesByKind = shallowRef(byKind(STANDARD_TYPES));
  private timers: NodeJS.Timeout[] = [];
  private retryMs = FIRST_RETRY_MS;
  private latestRun = 0;
  private crdWatch?: AbortController;

  constructor(private readonly host: { readonly client: KubeClient; readonly signal: AbortSignal }) {
    host.signal.addEventListener('abort', () => {
      this.discoverAfter([]);
      this.crdWatch?.abort();
    });
  }

  types(): ResourceType[] | undefined {
    return this.discovery.value?.types;
  }

  typeOf(kind: Kind): ResourceType | undefined {
    return this.typesByKind.value.get(kindId(kind));
  }

  brokenGroups(): string[] {
    return this.discovery.value?.brokenGroups ?? [];
  }

  async discover(): Promise<void> {
    const run = ++this.latestRun;
    try {
      const found = await this.host.client.discover(this.host.signal);
      if (run !== this.latestRun) return;
      // A group that can't be described just now has not gone away.
      const kept = [...this.typesByKind.value.values()].filter((type) => found.brokenGroups.includes(type.group));
      this.typesByKind.value = byKind([...STANDARD_TYPES, ...kept, ...found.types]);
      this.discovery.value = { ...found, types: [...this.typesByKind.value.values()] };
      this.error.value = undefined;
      this.retryMs = FIRST_RETRY_MS;
      this.crdWatch ??= this.watchCrds();
    } catch (error) {
      if (run !== this.latestRun || this.host.signal.aborted) return;
      this.error.value = error as Error;
      if (!(error instanceof SignInError)) this.discoverAfter([this.retryMs * (1 + Math.random())]);
      this.retryMs = Math.min(this.retryMs * 2, LAST_RETRY_MS);
    }
  }

  discoverSoon(): void {
    this.discoverAfter(REDISCOVERY_DELAYS_MS);
  }

  /** For a new client. */
  restart(): void {
    this.crdWatch?.abort();
    this.crdWatch = undefined;
    void this.discover();
  }

  private discoverAfter(delaysMs: number[]): void {
    for (const timer of this.timers) clearTimeout(timer);
    this.timers = delaysMs.map((delayMs) => setTimeout(() => void this.discover(), delayMs).unref());
  }

  private watchCrds(): AbortController {
    const controller = new AbortController();
    let isFirstList = true;
    const onChange = () => void (isFirstList || this.discoverSoon());
    this.host.client.watch({
      type: CRD_TYPE,
      metadataOnly: true,
      signal: controller.signal,
      onListStart: onChange,
      onObjects: onChange,
      onDeleted: onChange,
      onListEnd: () => (isFirstList = false),
      // The other watches report an outage, and a user who may not watch CRDs has Refresh.
      onTrouble: () => (isFirstList = false),
    });
    return controller;
  }
}
