// Finds the namespaces to watch for a user who may not watch the whole cluster.
import type { V1SelfSubjectRulesReview, V1SubjectRulesReviewStatus } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { ApiRequest, KubeClient, ResourceType } from '../kube/api.ts';
import { shallowReactive, shallowRef, untracked } from '../model/reactive.ts';
import type { RawObject } from '../model/resource.ts';

const MAX_REVIEWED_NAMESPACES = 500;
/** Where the server can't tell us our rights, we find out by trying, in no more namespaces than this. */
const MAX_BLIND_NAMESPACES = 20;

type Rights = V1SubjectRulesReviewStatus;
const UNKNOWN_RIGHTS: Rights = { incomplete: true, resourceRules: [], nonResourceRules: [] };

export class Namespaces {
  readonly isConfigured: boolean;
  /** Named by the user, so tried whatever our rights seem to be. */
  private readonly named = shallowReactive(new Set<string>());
  private readonly rights = shallowReactive(new Map<string, Rights>());
  private readonly reviewed = new Set<string>();
  private readonly pendingSearches = shallowRef(0);
  private readonly limit = pLimit(8);
  private hasSearched = false;

  constructor(
    private readonly host: { readonly client: KubeClient; readonly signal: AbortSignal },
    configured: readonly string[],
  ) {
    this.isConfigured = configured.length > 0;
    for (const name of configured) this.named.add(name);
  }

  /** The first call starts the search. */
  worthTrying(type: ResourceType): string[] {
    if (!this.isConfigured && !this.hasSearched) untracked(() => this.search());
    const allowed = [...this.rights].filter(([, rights]) => mayList(rights, type));
    const unsure = [...this.rights].filter(([, rights]) => rights.incomplete).slice(0, MAX_BLIND_NAMESPACES);
    return [...new Set([...this.named, ...[...allowed, ...unsure].map(([name]) => name)])];
  }

  isSearching(): boolean {
    return this.pendingSearches.value > 0;
  }

  /** A namespace that the cluster's objects or a command point to. */
  consider(namespace: string): void {
    if (this.isConfigured || this.reviewed.has(namespace) || this.reviewed.size >= MAX_REVIEWED_NAMESPACES) return;
    this.reviewed.add(namespace);
    untracked(() => this.track(this.limit(() => this.review(namespace))));
  }

  /** Rights may have changed. */
  forget(): void {
    const known = [...this.reviewed];
    this.reviewed.clear();
    for (const namespace of known) this.consider(namespace);
    if (this.hasSearched) this.search();
  }

  private search(): void {
    this.hasSearched = true;
    const own = this.host.client.namespace;
    if (own) this.named.add(own);
    this.consider(own ?? 'default');
    this.track(this.considerListed('/api/v1/namespaces'));
    // OpenShift lists the projects that a user may enter.
    this.track(this.considerListed('/apis/project.openshift.io/v1/projects'));
    this.track(this.considerOwnAccount());
  }

  private async considerListed(path: string): Promise<void> {
    const list = await this.ask<{ items: RawObject[] }>({ path, query: { limit: MAX_REVIEWED_NAMESPACES } });
    for (const { metadata } of list?.items ?? []) this.consider(metadata.name);
  }

  private async considerOwnAccount(): Promise<void> {
    const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
    const review = await this.ask<{ status?: { userInfo?: { username?: string } } }>({
      path,
      method: 'POST',
      body: {},
    });
    const namespace = /^system:serviceaccount:([^:]+):/.exec(review?.status?.userInfo?.username ?? '')?.[1];
    if (namespace) this.consider(namespace);
  }

  private async review(namespace: string): Promise<void> {
    const path = '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews';
    const review = await this.ask<V1SelfSubjectRulesReview>({ path, method: 'POST', body: { spec: { namespace } } });
    const rights = review?.status ?? UNKNOWN_RIGHTS;
    this.rights.set(namespace, rights);
    for (const { resources, resourceNames = [] } of rights.resourceRules ?? []) {
      if (resources?.includes('namespaces')) for (const name of resourceNames) this.consider(name);
    }
  }

  /** Each of these is only a hint, and a confined user is refused most of them. */
  private ask<T>(request: ApiRequest): Promise<T | undefined> {
    return this.host.client.request<T>({ ...request, signal: this.host.signal }).catch(() => undefined);
  }

  private track(search: Promise<void>): void {
    this.pendingSearches.value++;
    void search.finally(() => this.pendingSearches.value--);
  }
}

function mayList({ resourceRules }: Rights, { group, plural }: ResourceType): boolean {
  const covers = (values: string[] | undefined, value: string) => values?.includes(value) || values?.includes('*');
  return (resourceRules ?? []).some(
    (rule) =>
      covers(rule.verbs, 'list') &&
      covers(rule.apiGroups, group) &&
      covers(rule.resources, plural) &&
      !rule.resourceNames?.length,
  );
}
