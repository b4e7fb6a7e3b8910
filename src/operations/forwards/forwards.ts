import pLimit from 'p-limit';
import type { Fleet } from '../../fleet/fleet.ts';
import type { Storage } from '../../fleet/memory.ts';
import { isAbort, messageOf } from '../../kube/errors.ts';
import type { Model } from '../../model/model.ts';
import { shallowRef, until } from '../../model/reactive.ts';
import { describe, keyOf, type Ref, refOf } from '../../model/resource.ts';
import { routeOf } from './endpoints.ts';
import { Forward, FORWARD_TIMING } from './forward.ts';
import { findOffer, isPortNumber, MAX_PORT, type Port } from './ports.ts';
import { assertMayForward } from './rights.ts';
import { idOf, loadForwards, type SavedForward, saveForwards } from './saved.ts';

export interface Entry {
  saved: SavedForward;
  running?: Forward;
}

export interface Started {
  saved: SavedForward;
  /** Why the local port is not the expected one, as a clause. */
  swappedBecause?: string;
}

/** The forwards of one workspace, running and stopped. */
export class Forwards {
  private readonly entries = shallowRef<Entry[]>([]);
  /** So that a double click starts one forward. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly host: { fleet: Fleet; model: Model },
    private readonly storage: Storage,
    private readonly timing = FORWARD_TIMING,
  ) {
    this.entries.value = loadForwards(storage).map((saved) => ({ saved }));
  }

  /** Reactive. */
  all(): Entry[] {
    return this.entries.value;
  }

  /** Reactive. */
  find(id: string): Entry | undefined {
    return this.all().find(({ saved }) => idOf(saved) === id);
  }

  /** Starts a forward, or returns the like one that runs already. A `localPort` of 0 means any. */
  async add(ref: Ref, wanted: Port | undefined, localPort?: number): Promise<Started> {
    if (localPort !== undefined && localPort !== 0 && !isPortNumber(localPort))
      throw new Error(`"localPort" must be a number from 1 to ${MAX_PORT}, or 0 for any, not ${String(localPort)}.`);
    const { fleet, model } = this.host;
    fleet.live(ref.context);
    const offer = await failingAs(ref, () => findOffer(model, ref, wanted));
    const [target, port] = [refOf(offer.target), typeof wanted === 'number' ? wanted : (offer.name ?? offer.number)];
    const { whyNone } = routeOf(model, target, port);
    if (whyNone) throw new Error(whyNone);
    const identity = fleet.configOf(target.context)?.identity ?? '';
    const isLike = ({ saved }: Entry) =>
      keyOf(saved.target) === keyOf(target) &&
      saved.identity === identity &&
      [offer.name, offer.number].includes(saved.port) &&
      (!localPort || saved.localPort === localPort);
    return await this.inTurn(() => {
      const like = this.all().filter(isLike);
      const known = like.find(({ running }) => running) ?? like[0];
      if (known?.running) return { saved: known.saved };
      const fresh = { target, identity, port, localPort: localPort ?? known?.saved.localPort ?? offer.number };
      const isChosen = !!localPort || (localPort === undefined && !!known?.saved.isChosen);
      return this.run({ ...fresh, isChosen }, known);
    });
  }

  /** Connects the forward's context if need be. With no pod yet, the forward waits for one. */
  async start(saved: SavedForward, signal?: AbortSignal): Promise<Started> {
    const { fleet } = this.host;
    const { context } = saved.target;
    const config = fleet.configOf(context) ?? (await fleet.reload()).contexts.get(context);
    if (config && !('error' in config)) assertSameServer(saved, config.identity);
    const cluster = fleet.configOf(context) ? fleet.live(context) : await fleet.connect(context);
    await until(
      () => cluster.isLoaded() || cluster.status().state === 'stale' || fleet.find(context) !== cluster,
      signal,
    );
    const { state, error } = cluster.status();
    if (state === 'failed') throw new Error(`Can't forward to ${describe(saved.target)} in ${context}: ${error}`);
    return await this.inTurn(() => {
      const known = this.find(idOf(saved));
      return !known || known.running ? { saved } : this.run(saved, known);
    });
  }

  stop({ saved }: Entry): void {
    const entry = this.find(idOf(saved));
    entry?.running?.stop();
    this.entries.value = this.all().map((other) => (other === entry ? { saved } : other));
  }

  remove(entry: Entry): void {
    this.stop(entry);
    this.keep(this.all().filter(({ saved }) => idOf(saved) !== idOf(entry.saved)));
  }

  dispose(): void {
    for (const { running } of this.all()) running?.stop();
  }

  private async run(wanted: SavedForward, replaces: Entry | undefined): Promise<Started> {
    const { target, port, localPort, isChosen } = wanted;
    const cluster = this.host.fleet.live(target.context);
    assertSameServer(wanted, this.host.fleet.configOf(target.context)?.identity);
    const running = new Forward(cluster, target, port, this.timing);
    const listener = await failingAs(target, async () => {
      const [endpoint] = running.route.value.endpoints;
      if (endpoint) await assertMayForward(cluster.client, endpoint);
      const listening = await running.listen({ port: localPort, isChosen });
      cluster.signal.throwIfAborted();
      return listening;
    }).catch((error: unknown) => {
      running.stop();
      throw error;
    });
    const entry = { saved: { ...wanted, localPort: listener.port }, running };
    const onDisconnect = () => this.stop(entry);
    cluster.signal.addEventListener('abort', onDisconnect, { signal: running.signal });
    const others = this.all().filter((other) => other === replaces || idOf(other.saved) !== idOf(entry.saved));
    const index = others.findIndex((other) => other === replaces);
    this.keep(index < 0 ? [...others, entry] : others.with(index, entry));
    return { saved: entry.saved, swappedBecause: listener.swappedBecause };
  }

  private keep(entries: Entry[]): void {
    this.entries.value = entries;
    saveForwards(
      this.storage,
      entries.map(({ saved }) => saved),
    );
  }
}

function assertSameServer({ target, identity }: SavedForward, identityNow: string | undefined): void {
  if (identity !== identityNow)
    throw new Error(
      `Context ${target.context} now leads to another server than when the forward to ${describe(target)} was made. If that is the one you mean, remove the forward and make it anew.`,
    );
}

async function failingAs<T>(target: Ref, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (isAbort(error)) throw error;
    throw new Error(`Can't forward to ${describe(target)} in ${target.context}: ${messageOf(error)}`, { cause: error });
  }
}
