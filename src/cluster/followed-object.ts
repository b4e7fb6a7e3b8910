import { isNotFound, messageOf } from '../kube/errors.ts';
import { shallowRef, until } from '../model/reactive.ts';
import { describe, type RawObject, type Ref } from '../model/resource.ts';
import type { Cluster } from './cluster.ts';

/** One whole object, read anew at each change. Only its presentation is kept, so a Secret's data never is. */
export class FollowedObject {
  /** With a problem, the text is the last that was seen. */
  readonly state = shallowRef<{ text?: string; problem?: string }>({});
  private cluster?: Cluster;
  private controller?: AbortController;

  constructor(
    private readonly ref: Ref,
    private readonly present: (object: RawObject) => string,
  ) {}

  /** Without a cluster, it stops following. */
  followIn(cluster: Cluster | undefined): void {
    if (!cluster && this.state.value.text === undefined)
      this.report(`Connect to ${this.ref.context} to see ${describe(this.ref)}.`);
    if (cluster === this.cluster) return;
    this.cluster = cluster;
    this.controller?.abort();
    this.controller = new AbortController();
    if (cluster) this.start(cluster, this.controller.signal).catch((error) => this.report(messageOf(error)));
  }

  private async start(cluster: Cluster, signal: AbortSignal): Promise<void> {
    let shown: string | undefined;
    let isReading = false;
    let isBehind = false;
    let watchTrouble: string | undefined;
    const read = async () => {
      isBehind = true;
      if (isReading) return;
      isReading = true;
      while (isBehind && !signal.aborted) {
        isBehind = false;
        try {
          const object = await cluster.read(this.ref, signal);
          shown = object.metadata.resourceVersion;
          this.state.value = { text: this.present(object), problem: watchTrouble };
        } catch (error) {
          shown = undefined;
          if (!signal.aborted)
            this.report(isNotFound(error) ? `${describe(this.ref)} does not exist any more.` : messageOf(error));
        }
      }
      isReading = false;
    };

    if (!cluster.kinds()) await until(() => cluster.kinds(), signal);
    await read();
    cluster.follow(this.ref, signal, (version, trouble) => {
      const wasTroubled = watchTrouble !== undefined;
      watchTrouble = trouble && `This is not kept current. ${trouble.message}`;
      if (watchTrouble) this.report(watchTrouble);
      else if (version !== shown || wasTroubled) void read();
    });
  }

  private report(problem: string): void {
    if (problem !== this.state.value.problem) this.state.value = { ...this.state.value, problem };
  }
}
