import { isUnjudged, type Pod } from '../../model/kinds.ts';
import type { Coverage, Model } from '../../model/model.ts';
import { shallowRef } from '../../model/reactive.ts';
import { addressOf, describe, keyOf, type Kind, kindId, type RawObject, type Ref } from '../../model/resource.ts';
import { STANDARD_TYPES } from '../catalog.ts';
import type { Cluster, ClusterStatus, ServedKind } from '../cluster.ts';
import { type KindRecord, logKey } from './format.ts';
import type { Contents } from './read.ts';
import { pacedEach } from '../../pace.ts';

const STATUS: ClusterStatus = { state: 'snapshot' };

/** A file, shown as a read-only context in which time stands still. */
export class SnapshotCluster implements Cluster {
  readonly frozenAtMs: number;
  readonly defaultNamespace: string;
  private readonly records: Map<string, KindRecord>;
  private readonly absent?: Set<string>;
  private readonly isFilled = shallowRef(false);
  private readonly controller = new AbortController();

  constructor(
    readonly name: string,
    readonly path: string,
    private readonly contents: Contents,
  ) {
    const { takenAt, kinds, absent } = contents.header;
    this.frozenAtMs = Date.parse(takenAt);
    this.records = new Map(kinds.map((record) => [kindId(record), record]));
    this.absent = absent && new Set(absent);
    const [only, other] = new Set(kinds.flatMap(({ namespaces }) => namespaces ?? []));
    this.defaultNamespace = only && !other ? only : 'default';
  }

  async fill(model: Model): Promise<void> {
    model.suppliers.set(this.name, this);
    await pacedEach(
      this.contents.objects.values(),
      ({ resource }) => void (isUnjudged(resource) || model.put(resource)),
      this.controller.signal,
    );
    this.isFilled.value = true;
  }

  status = (): ClusterStatus => STATUS;
  isLoaded = (): boolean => this.isFilled.value;
  isFetching = (): boolean => false;
  unreadable = (): string[] => this.contents.header.unreadable ?? [];
  confinedTo = (): undefined => undefined;
  needKind = (): void => {};
  needEvents = () => (): void => {};
  follow = (): void => {};
  refresh = (): void => {};
  logTail = (pod: Pod, container: string): string => this.contents.header.logs?.[logKey(pod, container)] ?? '';

  kinds(): ServedKind[] {
    const served = [...this.records.values()].filter(({ coverage }) => coverage !== 'not-installed');
    return [...new Map([...STANDARD_TYPES, ...served].map((kind) => [kindId(kind), kind])).values()];
  }

  /** Asked about one object, a file with only some of a kind speaks just for those that it has or knows to be absent. */
  coverage(scope: Kind & { name?: string }, namespace?: string): Coverage {
    if (!this.isFilled.value) return 'loading';
    const record = this.records.get(kindId(scope));
    if (!record || isUnjudged(scope)) return 'unknown';
    if (scope.name !== undefined && this.absent && ['loaded', 'unknown'].includes(record.coverage)) {
      const ref = { context: this.name, group: scope.group, kind: scope.kind, namespace, name: scope.name };
      return this.contents.objects.has(keyOf(ref)) || this.absent.has(addressOf(ref)) ? 'loaded' : 'unknown';
    }
    const isCovered = !record.namespaces || (namespace ? record.namespaces.includes(namespace) : !this.absent);
    return isCovered ? record.coverage : 'unknown';
  }

  read(ref: Ref): Promise<RawObject> {
    const place = this.contents.objects.get(keyOf(ref));
    if (!place) return Promise.reject(new Error(`${describe(ref)} is not in this snapshot.`));
    return Promise.resolve(JSON.parse(this.contents.bytes.toString('utf8', place.start, place.end)) as RawObject);
  }

  close(): Promise<void> {
    this.controller.abort();
    return Promise.resolve();
  }
}
