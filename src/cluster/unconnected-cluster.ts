import type { Coverage } from '../model/model.ts';
import type { Cluster, ClusterStatus } from './cluster.ts';

/** A context that the user wants connected but that can't even be tried, shown with the reason. */
export class UnconnectedCluster implements Cluster {
  readonly defaultNamespace = 'default';

  constructor(
    readonly name: string,
    /** Unset until the kubeconfig has been read. */
    private readonly error?: string,
  ) {}

  status = (): ClusterStatus => (this.error ? { state: 'failed', error: this.error } : { state: 'connecting' });
  isLoaded = () => !!this.error;
  isFetching = () => false;
  unreadable = () => [];
  confinedTo = () => undefined;
  kinds = () => undefined;
  coverage = (): Coverage => 'unknown';
  needKind = () => {};
  needEvents = () => () => {};
  logTail = () => '';
  read = () => Promise.reject(new Error(this.error));
  follow = () => {};
  refresh = () => {};
  close = () => Promise.resolve();
}
