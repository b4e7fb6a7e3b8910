import { type Cluster, FIRST_DEPLOYERS } from '../../cluster/cluster.ts';
import { ADAPTERS, adapterFor } from '../../model/gitops.ts';
import { within } from '../../model/indexes.ts';
import { POD } from '../../model/kinds.ts';
import type { Coverage, Model } from '../../model/model.ts';
import { childrenOf, managersOf, topWorkloadsOf } from '../../model/ownership.ts';
import { computed, type ComputedRef } from '../../model/reactive.ts';
import { compareText, type Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { branchRow } from './branch-rows.ts';
import { icon, ICONS } from './icons.ts';
import { coverageNote, inPages } from './notes.ts';
import { failingFirst, objectRow } from './object-row.ts';
import { type Look, noteRow, type Row } from './row.ts';

export interface Filter {
  text: string;
  isFailingOnly: boolean;
}

const deployerCoverages = (model: Model, context: string) =>
  ADAPTERS.filter(({ role }) => role === 'deployer').map(({ group, kind }) => ({
    kind,
    coverage: model.coverage({ context, group, kind }),
  }));

const areDeployersLoaded = (model: Model, context: string): boolean =>
  deployerCoverages(model, context).every(({ coverage }) => coverage !== 'loading');

export const hasFirstRows = (model: Model, context: string): boolean =>
  areDeployersLoaded(model, context) || model.findRefs('role', within(context, 'deployer')).length >= FIRST_DEPLOYERS;

const unmanagedByCluster = new WeakMap<Cluster, ComputedRef<Ref[]>>();

/** Kept, since it looks at every workload, and the top level is listed again whenever a GitOps object starts failing. */
function unmanagedIn(model: Model, cluster: Cluster): Ref[] {
  // Until the GitOps objects are in, everything would seem unmanaged.
  if (!areDeployersLoaded(model, cluster.name)) return [];
  const find = () => topWorkloadsOf(model, cluster.name).filter((ref) => managersOf(model, ref).length === 0);
  const kept = unmanagedByCluster.get(cluster) ?? computed(find);
  unmanagedByCluster.set(cluster, kept);
  return kept.value;
}

export function gitOpsRows(services: Services, cluster: Cluster, filter: () => Filter): Row[] {
  const context = cluster.name;
  const { model } = services;
  const select = (refs: Ref[]) => failingFirst(services, refs.filter(matcher(services, filter())));
  const inRole = (role: string) => () => select(model.findRefs('role', within(context, role)));
  const unmanaged = () => select(unmanagedIn(model, cluster));
  const plainRows = (refs: Ref[]) => inPages(services, refs, (ref) => objectRow(services, ref));

  const deployers = inRole('deployer')();
  const sections = [
    section(services, { label: 'Sources', icon: icon('repo') }, inRole('source'), plainRows),
    section(services, { label: 'Automation', icon: icon('zap') }, inRole('automation'), plainRows),
    section(
      services,
      { label: 'Not managed by GitOps', icon: icon('package'), opens: deployers.length === 0 },
      unmanaged,
      (refs) => inPages(services, refs, (ref) => branchRow(services, ref)),
    ),
  ].flat();
  const { failing = [], others = [] } = Object.groupBy(sections, ({ isFailing }) => (isFailing ? 'failing' : 'others'));
  const rows = inPages(services, deployers, (ref) => branchRow(services, ref));
  const firstHealthy = deployers.findIndex((ref) => !services.diagnosis.severityOf(ref));
  rows.splice(firstHealthy < 0 ? rows.length : firstHealthy, 0, ...failing.map(({ row }) => row));
  rows.push(...others.map(({ row }) => row));

  const { text, isFailingOnly } = filter();
  if (text || isFailingOnly)
    return rows.length > 0
      ? rows
      : [noteRow('filtered', { label: 'Nothing matches the filter', icon: icon('filter') })];
  return [...notesOn(model, context, deployers.length > 0), ...rows];
}

function section(services: Services, look: Look, list: () => Ref[], rowsOf: (refs: Ref[]) => Row[]) {
  const failingIn = (refs: Ref[]) => refs.filter((ref) => services.diagnosis.severityOf(ref));
  const row: Row = {
    id: `:${look.label}`,
    variant: String(look.opens),
    children: () => rowsOf(list()),
    look() {
      const refs = list();
      const failing = failingIn(refs).length;
      const description = failing > 0 ? `${failing} of ${refs.length} failing` : String(refs.length);
      return {
        ...look,
        ...(failing > 0 && { icon: ICONS.failing }),
        description,
        expandable: true,
        opens: failing > 0 || look.opens,
      };
    },
  };
  const refs = list();
  return refs.length > 0 ? [{ row, isFailing: failingIn(refs.slice(0, 1)).length > 0 }] : [];
}

/** Forbidden, not installed, empty and not loaded yet each read differently. */
function notesOn(model: Model, context: string, hasDeployers: boolean): Row[] {
  const coverages = deployerCoverages(model, context);
  const kindsThatAre = (wanted: Coverage) =>
    coverages
      .filter(({ coverage }) => coverage === wanted)
      .map(({ kind }) => `${kind}s`)
      .sort(compareText);
  const notes = (['forbidden', 'unknown'] as const).flatMap((coverage) => {
    const kinds = kindsThatAre(coverage);
    const isSnapshot = model.suppliers.get(context)?.frozenAtMs !== undefined;
    return kinds.length > 0 && !(isSnapshot && hasDeployers)
      ? coverageNote(coverage, kinds.length > 2 ? 'GitOps objects' : kinds.join(' and '))
      : [];
  });
  if (model.coverage({ context, group: POD.group, kind: POD.kind }) === 'forbidden')
    notes.push(coverageNote('forbidden', 'pods'));
  if (hasDeployers) return notes;
  if (kindsThatAre('loading').length > 0) return [coverageNote('loading', 'GitOps objects')];
  if (notes.length > 0) return notes;
  return [
    kindsThatAre('loaded').length > 0
      ? coverageNote('loaded', 'GitOps objects')
      : coverageNote('not-installed', 'Flux and Argo CD'),
  ];
}

function matcher({ model, diagnosis }: Services, { text, isFailingOnly }: Filter): (ref: Ref) => boolean {
  const words = text
    .toLowerCase()
    .split(/[\s/]+/)
    .filter(Boolean);
  const isNamed = (ref: Ref) =>
    words.every((word) => `${ref.name} ${ref.namespace ?? ''} ${ref.kind}`.toLowerCase().includes(word));
  const holdsNamed = (ref: Ref) => !!adapterFor(ref) && childrenOf(model, ref).some(isNamed);
  return (ref) => (!isFailingOnly || !!diagnosis.severityOf(ref)) && (isNamed(ref) || holdsNamed(ref));
}
