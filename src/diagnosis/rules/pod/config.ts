import type { Container, ContainerStatus } from '../../../model/kinds.ts';
import type { Ref } from '../../../model/resource.ts';
import { type Fault, GRACE_MS } from '../../fault.ts';
import { interpret } from '../../messages/pattern.ts';
import { CONFIG_PATTERNS } from '../../messages/setup.ts';
import { faultFrom } from '../reported.ts';
import type { PodCase } from './case.ts';

/** A busy kubelet or runtime gets there at the next try. */
const BUSY_NODE = /failed to sync \w+ cache|is reserved for|context deadline exceeded/;

/** The container can't be created, so there is no log. */
export function configFault(subject: PodCase, { name, state }: ContainerStatus): Fault {
  const { reason, message = reason } = state?.waiting ?? {};
  const meaning = interpret(CONFIG_PATTERNS, message, subject.pod);
  const path = meaning?.needs
    ? pathToReference(subject.container(name), meaning.needs, message ?? '')
    : [/non-?root/i.test(message ?? '') ? 'securityContext' : 'name'];
  return faultFrom(subject.model, {
    id: subject.id(`config:${name}`),
    from: subject.pod,
    cause: subject.workload,
    message,
    meaning,
    headline: `${subject.label(name)} cannot be created (${reason})`,
    nextStep: "Correct what the message names in the container's spec. If it names the runtime, look at the node.",
    since: subject.scheduledAt,
    graceMs: BUSY_NODE.test(message ?? '') ? GRACE_MS.settling : 0,
    amend: () => ({ field: { type: 'container', container: name, path } }),
  });
}

function pathToReference(container: Container | undefined, needed: Ref, message: string): string[] {
  const field = needed.kind === 'Secret' ? 'secretKeyRef' : 'configMapKeyRef';
  const users = container?.env?.filter(({ valueFrom }) => valueFrom?.[field]?.name === needed.name) ?? [];
  const byKey = users.find(({ valueFrom }) => message.includes(`key ${valueFrom?.[field]?.key} in`));
  const variable = byKey ?? users[0];
  return variable ? ['env', variable.name, 'valueFrom', field, byKey ? 'key' : 'name'] : ['envFrom'];
}
