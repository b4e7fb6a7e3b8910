import { adapterFor, placeOf } from '../../model/gitops.ts';
import { healthOf } from '../../model/health/health.ts';
import type { Model } from '../../model/model.ts';
import { memberContextOf, membersOf } from '../../model/ownership.ts';
import { byName, kindId, type Resource } from '../../model/resource.ts';
import type { Evidence } from '../finding.ts';
import type { Meaning } from '../messages/pattern.ts';
import { named, quote } from '../text.ts';

export const MAX_QUOTED_MEMBERS = 5;

/** Has the kinds of a deployer's members read, so that their own rules can speak. */
export function needMembers(model: Model, deployer: Resource): void {
  const scopes = new Map(membersOf(model, deployer).map((member) => [`${kindId(member)}/${member.namespace}`, member]));
  for (const scope of scopes.values()) model.needKind(scope);
}

/** What the members that are neither well nor at rest say of themselves. */
export function unsettledMembersOf(model: Model, deployer: Resource): Evidence[] {
  const evidence: Evidence[] = [];
  for (const ref of membersOf(model, deployer).sort(byName)) {
    const member = model.get(ref);
    const health = member && healthOf(model, member);
    if (health?.state !== 'failing' && health?.state !== 'progressing') continue;
    evidence.push(...quote(ref, `${named(ref)}: ${health.message ?? health.summary}`));
    if (evidence.length === MAX_QUOTED_MEMBERS) break;
  }
  return evidence;
}

/** For a deployer whose members can't be seen from here. */
export function remoteStep(model: Model, deployer: Resource): string | undefined {
  const label = memberContextOf(model, deployer) === undefined && adapterFor(deployer)?.destination(deployer)?.label;
  return label
    ? `Its objects are in another cluster (${label}). Connect to that cluster and link it to see the cause.`
    : undefined;
}

/** A message about another cluster must not be matched with objects, or with other messages, of this one. */
export function atDestination(model: Model, deployer: Resource, meaning: Meaning | undefined): Meaning | undefined {
  const place = placeOf(deployer);
  // Flux reads its Secrets and artifacts at home.
  const isAtHome =
    /^(Secret|ConfigMap)$/.test(meaning?.needs?.kind ?? '') || meaning?.needs?.name === 'source-controller';
  if (!meaning || place === deployer.context || isAtHome) return meaning;
  const context = memberContextOf(model, deployer);
  return {
    ...meaning,
    sharedId: meaning.sharedId?.replace(deployer.context, () => context ?? place),
    needs: meaning.needs && context !== undefined ? { ...meaning.needs, context } : undefined,
  };
}
