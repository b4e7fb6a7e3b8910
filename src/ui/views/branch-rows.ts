// The rows from a GitOps object down to its pods.
import { counted } from '../../model/format.ts';
import { adapterFor, isDeployer } from '../../model/gitops.ts';
import { CRON_JOB, POD, REPLICA_SET } from '../../model/kinds.ts';
import { childrenOf, isWorkload, memberContextOf, type MemberRef, ownedBy } from '../../model/ownership.ts';
import { isKind, keyOf, type Ref, type Resource } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { icon } from './icons.ts';
import { coverageNote, inPages } from './notes.ts';
import { failingFirst, objectRow } from './object-row.ts';
import { podRows } from './pod-rows.ts';
import { groupRow, noteRow, type Row } from './row.ts';

export function branchRow(services: Services, ref: MemberRef, isNested = false): Row {
  const { model, diagnosis } = services;
  const { note } = ref;
  if (isDeployer(ref)) {
    // Every GitOps object has a row at the top too, and the way to a pod opens only there.
    const leadsToFault = () =>
      !!diagnosis.severityOf(ref) &&
      childrenOf(model, ref).some((child) => !isDeployer(child) && diagnosis.severityOf(child));
    return objectRow(services, ref, {
      note,
      children: () => memberRows(services, ref),
      look: () => ({ opens: !isNested && leadsToFault() }),
    });
  }
  if (isKind(ref, POD) || !isWorkload(model, ref)) return objectRow(services, ref, { note, showsNamespace: true });
  return objectRow(services, ref, {
    note,
    children: () => ownedRows(services, ref),
    look: () => ({ opens: !!diagnosis.severityOf(ref) }),
  });
}

function memberRows(services: Services, ref: Ref): Row[] {
  const { model, diagnosis } = services;
  const deployer = model.get(ref);
  if (!deployer) return [];
  const members = childrenOf(model, deployer);
  for (const member of members) model.needKind(member);

  const standsOut = (member: MemberRef) =>
    diagnosis.severityOf(member) ??
    member.note ??
    (isDeployer(member) || isKind(member, POD) || isWorkload(model, member));
  const { shown = [], others = [] } = Object.groupBy(failingFirst(services, members), (member) =>
    standsOut(member) ? 'shown' : 'others',
  );
  const rows = [
    ...blockerRows(services, deployer, members),
    ...inPages(services, shown, (member) => branchRow(services, member, true)),
  ];
  if (others.length > 0) {
    const look = { label: counted(others.length, 'other object'), icon: icon('files') };
    rows.push(
      groupRow(
        ':others',
        look,
        inPages(services, others, (member) => objectRow(services, member)),
      ),
    );
  }

  const destination = adapterFor(deployer)?.destination(deployer);
  if (destination && memberContextOf(model, deployer) === undefined) {
    const look = {
      label: 'Choose its context…',
      description: `It deploys to ${destination.label}`,
      icon: icon('link'),
      click: 'linkContext',
    };
    return [noteRow('link', look, { ref }), ...rows];
  }
  return rows.length > 0 ? rows : [noteRow('empty', { label: 'It lists no objects', icon: icon('info') })];
}

/** The sources and dependencies that are failing, since they are why this one is. */
function blockerRows(services: Services, deployer: Resource, members: Ref[]): Row[] {
  const adapter = adapterFor(deployer);
  const listed = new Set(members.map(keyOf));
  const rowsOf = (refs: Ref[] = [], note: string) =>
    refs
      .filter((ref) => services.diagnosis.severityOf(ref) && !listed.has(keyOf(ref)) && listed.add(keyOf(ref)))
      .map((ref) => objectRow(services, ref, { note }));
  return [
    ...rowsOf(adapter?.sources(deployer), 'its source'),
    ...rowsOf(adapter?.dependencies(deployer), 'its dependency'),
  ];
}

function ownedRows(services: Services, ref: Ref): Row[] {
  const { model, diagnosis } = services;
  const owned = ownedBy(model, ref).flatMap((child) => (isKind(child, REPLICA_SET) ? ownedBy(model, child) : child));
  const pods = owned
    .filter((child) => isKind(child, POD))
    .map((pod) => model.get(pod))
    .filter(POD.is);
  const branches = owned.filter(
    (child) => !isKind(child, POD) && (diagnosis.severityOf(child) ?? isWorkload(model, child)),
  );
  const rows = [
    ...inPages(services, failingFirst(services, branches), (child) => branchRow(services, child, true)),
    ...podRows(services, pods),
  ];
  if (rows.length > 0) return rows;
  const scope = { context: ref.context, group: POD.group, kind: POD.kind, namespace: ref.namespace };
  return [coverageNote(model.coverage(scope), isKind(ref, CRON_JOB) ? 'jobs' : 'pods')];
}
