import pLimit from 'p-limit';
import type { Cluster } from '../cluster/cluster.ts';
import type { LiveCluster } from '../cluster/live-cluster.ts';
import { UnconnectedCluster } from '../cluster/unconnected-cluster.ts';
import type { Host } from '../kube/client.ts';
import { kubeconfigPaths } from '../kube/kubeconfig-paths.ts';
import type { ContextConfig, Kubeconfig } from '../kube/kubeconfig.ts';
import type { Model } from '../model/model.ts';
import { shallowReactive, shallowRef } from '../model/reactive.ts';
import { compareText } from '../model/resource.ts';
import type * as Machinery from './machinery.ts';
import type { Memory, RememberedContext } from './memory.ts';

export interface FleetSettings {
  kubeconfig?: string;
  namespaces: readonly string[];
}

export interface FleetHost extends Host {
  /** Nothing enters the model before it has been called. */
  machinery(): Promise<typeof Machinery>;
  settings(): FleetSettings;
  readonly memory: Memory;
  /** The context now leads to another server or CA, so it is no longer connected. */
  onRetargeted(context: string, server: string): void;
}

/** The connected contexts and open snapshots. Whatever it returns without a promise is reactive. */
export class Fleet {
  readonly kubeconfig = shallowRef<Kubeconfig>();
  private readonly clusters = shallowReactive(new Map<string, Cluster>());
  private readonly configs = new Map<string, ContextConfig>();
  /** Set by the first reading of the kubeconfig, which every connection follows. */
  private machinery!: typeof Machinery;
  /** An older reading that ended last would bring back old credentials. */
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly model: Model,
    private readonly host: FleetHost,
  ) {}

  all(): Cluster[] {
    return [...this.clusters.values()].sort((a, b) => compareText(a.name, b.name));
  }

  find(context: string): Cluster | undefined {
    return this.clusters.get(context);
  }

  /** Without a name, the only connected context. */
  get(context?: string): Cluster {
    const names = this.all().map(({ name }) => name);
    if (context === undefined && names.length > 1)
      throw new Error(`Several contexts are connected (${names.join(', ')}). Name one as "context".`);
    const cluster = this.clusters.get(context ?? names[0] ?? '');
    if (cluster) return cluster;
    throw new Error(
      `${context === undefined ? 'No context is' : `Context ${context} is not`} connected. Run SyncSleuth: Connect first.`,
    );
  }

  /** For what needs a server. */
  live(context: string): LiveCluster {
    const cluster = this.get(context);
    if (this.configs.has(cluster.name)) return cluster as LiveCluster;
    const { state, error } = cluster.status();
    throw new Error(
      state === 'snapshot'
        ? `${context} is a snapshot, and this needs a live cluster.`
        : `${context} is not connected: ${error}`,
    );
  }

  /** The kubeconfig entry with which a context is connected. */
  configOf(context: string): ContextConfig | undefined {
    return this.configs.get(context);
  }

  /** Remembered and usable, but waiting for the user to start its sign-in. */
  awaitsSignIn(context: string): boolean {
    const config = this.kubeconfig.value?.contexts.get(context);
    return this.find(context) instanceof UnconnectedCluster && !!config && !('error' in config);
  }

  kubeconfigPaths(): string[] {
    return kubeconfigPaths(this.host.settings().kubeconfig, process.env);
  }

  /** Reads the kubeconfig anew, and brings the connections in line with it. `current-context` retargets nothing. */
  reload(): Promise<Kubeconfig> {
    return this.oneAtATime(() => this.readKubeconfig());
  }

  private async readKubeconfig(): Promise<Kubeconfig> {
    this.machinery = await this.host.machinery();
    const kubeconfig = await this.machinery.loadKubeconfig(this.kubeconfigPaths());
    this.kubeconfig.value = kubeconfig;
    for (const [name, used] of this.configs) {
      const config = kubeconfig.contexts.get(name);
      // A file that is half written or broken for a moment is no reason to drop a working connection.
      if (!config || 'error' in config || config.fingerprint === used.fingerprint) continue;
      if (config.identity === used.identity) {
        this.configs.set(name, config);
        this.live(name).replaceClient(this.machinery.createClient(config, this.host));
      } else this.giveUp(config);
    }
    for (const context of this.host.memory.contexts()) {
      if (this.find(context.name) instanceof UnconnectedCluster) this.reconnect(context, kubeconfig);
    }
    return kubeconfig;
  }

  private reconnect({ name, identity }: RememberedContext, kubeconfig: Kubeconfig): void {
    const config = kubeconfig.contexts.get(name) ?? { error: `The kubeconfig no longer has context ${name}.` };
    if ('error' in config) this.add(new UnconnectedCluster(name, config.error));
    else if (config.identity !== identity) this.giveUp(config);
    else if (this.host.memory.maySignInUnasked(config)) this.open(config);
    else
      this.add(
        new UnconnectedCluster(name, `Signing in to ${name} runs ${config.signInCommand}. Choose Refresh to sign in.`),
      );
  }

  private giveUp({ name, server }: ContextConfig): void {
    void this.disconnect(name);
    this.host.onRetargeted(name, server);
  }

  /** Without a name, the kubeconfig's current context. Returns before the server has answered. */
  async connect(context?: string): Promise<Cluster> {
    const kubeconfig = await this.reload();
    const config = usableConfig(kubeconfig, context ?? kubeconfig.currentContext, this.kubeconfigPaths());
    const connected = this.clusters.get(config.name);
    if (connected && !(connected instanceof UnconnectedCluster)) {
      connected.refresh();
      return connected;
    }
    this.host.memory.remember(config);
    return this.open(config);
  }

  /** Reconnects the remembered contexts, but for those that would run a program unasked or reach another server. */
  async restore(): Promise<void> {
    for (const { name } of this.host.memory.contexts()) this.add(new UnconnectedCluster(name));
    await this.reload();
  }

  async refresh(context: string): Promise<void> {
    await this.reload();
    if (this.awaitsSignIn(context)) await this.connect(context);
    else this.find(context)?.refresh();
  }

  /** For a change of the namespaces setting. */
  reconnectAll(): void {
    for (const config of [...this.configs.values()]) {
      void this.close(config.name);
      this.open(config);
    }
  }

  /** For a snapshot, which has filled the model and made itself a supplier. */
  add(cluster: Cluster): void {
    this.clusters.set(cluster.name, cluster);
  }

  async disconnect(context: string): Promise<void> {
    this.host.memory.forget(context);
    await this.close(context);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.clusters.keys()].map((context) => this.close(context)));
  }

  private open(config: ContextConfig): LiveCluster {
    const { LiveCluster, createClient } = this.machinery;
    const cluster = new LiveCluster(createClient(config, this.host), this.model, {
      namespaces: this.host.settings().namespaces,
    });
    this.host.log.info(`Connecting to ${config.name}`);
    this.configs.set(config.name, config);
    this.add(cluster);
    return cluster;
  }

  private async close(context: string): Promise<void> {
    const closed = this.clusters.get(context)?.close();
    this.clusters.delete(context);
    this.configs.delete(context);
    this.model.removeContext(context);
    await closed;
  }
}

function usableConfig(kubeconfig: Kubeconfig, name: string | undefined, paths: string[]): ContextConfig {
  const config = name === undefined ? undefined : kubeconfig.contexts.get(name);
  if (config && 'error' in config) throw new Error(`Can't connect to ${name}: ${config.error}`);
  if (config) return config;
  if (kubeconfig.files.length === 0 && kubeconfig.problems.length === 0) {
    throw new Error(`No kubeconfig was found at ${paths.join(', ')}. Name yours in the syncsleuth.kubeconfig setting.`);
  }
  const fault =
    name === undefined ? 'The kubeconfig names no current context.' : `The kubeconfig has no context ${name}.`;
  throw new Error([fault, ...kubeconfig.problems].join(' '));
}
