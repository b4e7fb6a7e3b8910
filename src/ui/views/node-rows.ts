import type { Cluster } from '../../cluster/cluster.ts';
import { NODE, POD } from '../../model/kinds.ts';
import { podsOf } from '../../model/ownership.ts';
import type { Kind, Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { coverageNote, inPages } from './notes.ts';
import { failingFirst, objectRow } from './object-row.ts';
import { podRows } from './pod-rows.ts';
import type { Row } from './row.ts';

export function nodeRows(services: Services, { name: context }: Cluster): Row[] {
  const { model } = services;
  const orNote = (rows: Row[], { group, kind }: Kind, things: string) =>
    rows.length > 0 ? rows : [coverageNote(model.coverage({ context, group, kind }), things)];
  const rowOf = (node: Ref) =>
    objectRow(services, node, { children: () => orNote(podRows(services, podsOf(model, node), false), POD, 'pods') });
  return orNote(inPages(services, failingFirst(services, model.ofKind(context, NODE)), rowOf), NODE, 'nodes');
}
