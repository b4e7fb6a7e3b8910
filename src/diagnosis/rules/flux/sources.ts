import { sourcesOf } from '../../../model/flux/references.ts';
import { type FluxObject, SOURCE_GROUP } from '../../../model/flux/types.ts';
import type { Model } from '../../../model/model.ts';
import type { Condition, Ref } from '../../../model/resource.ts';
import type { Fault } from '../../fault.ts';
import { awaitedFault } from './dependencies.ts';
import { ownFault } from './own.ts';

/** The reason ArtifactFailed also covers a wrong path, so the message must decide. */
export const isWaitingForSource = ({ reason = '', message = '' }: Condition): boolean =>
  /^(SourceNotReady|SourceUnavailable|NoSourceArtifact|DependencyNotReady|GitRepositoryNotAvailable)$/.test(reason) ||
  (reason === 'ArtifactFailed' &&
    /artifact not found|is not ready|source .{0,200}not found|toolkit\.fluxcd\.io "[^"]+" not found/i.test(message) &&
    !/path not found/.test(message));

export function sourceWaitFaults(model: Model, object: FluxObject, error: Condition): Fault[] {
  const sources = chartIn(model, object, error) ?? sourcesOf(object);
  const path = object.spec.chartRef
    ? ['chartRef']
    : object.kind === 'HelmRelease'
      ? ['chart', 'spec', 'sourceRef']
      : ['sourceRef'];
  const source = sources.find((ref) => model.isMissing(ref)) ?? sources[0];
  return source
    ? [{ ...awaitedFault(model, object, source, error, path), waitsOn: sources }]
    : [ownFault(model, object, error)];
}

/** Without `status.helmChart`, only the message names the HelmChart that a release waits for. */
function chartIn(model: Model, { context }: FluxObject, { message = '' }: Condition): Ref[] | undefined {
  const [, namespace, name] = /HelmChart '([^'/]+)\/([^']+)'/.exec(message) ?? [];
  const chart = name && model.placed({ context, group: SOURCE_GROUP, kind: 'HelmChart', namespace, name });
  return chart ? [chart] : undefined;
}
