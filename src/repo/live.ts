// From the model's objects to the plain questions that the catalog answers.
import type { FieldAtFault, Finding } from '../diagnosis/finding.ts';
import { adapterFor, isDeployer } from '../model/gitops.ts';
import { within } from '../model/indexes.ts';
import { POD } from '../model/kinds.ts';
import type { Model } from '../model/model.ts';
import { managersOf, ownersOf, parentsOf } from '../model/ownership.ts';
import { keyOf, refOf, type Ref } from '../model/resource.ts';
import type { Catalog } from './catalog.ts';
import { either, type Answer } from './locate/answer.ts';
import { locateBuildError } from './locate/build-error.ts';
import { locate, type Question } from './locate/locate.ts';
import type { Deployer } from './render/rendering.ts';
import { fromPlain, textOf } from './yaml/traced.ts';

export interface LiveDeployer extends Deployer {
  id: Ref;
  parent?: LiveDeployer;
}

export function deployerAt(model: Model, ref: Ref, below: string[] = []): LiveDeployer | undefined {
  const resource = isDeployer(ref) ? model.get(ref) : undefined;
  if (!resource || below.includes(resource.key)) return undefined;
  const above = parentsOf(model, ref).find(isDeployer);
  return {
    key: resource.key,
    id: refOf(ref),
    spec: resource.spec,
    origins: adapterFor(resource)?.origins(resource, model) ?? [],
    parent: above && deployerAt(model, above, [...below, resource.key]),
  };
}

export const deployersIn = (model: Model, context: string): Ref[] =>
  model.findRefs('role', within(context, 'deployer'));

export const lineageOf = (deployer?: LiveDeployer): LiveDeployer[] =>
  deployer ? [deployer, ...lineageOf(deployer.parent)] : [];

/** Whether a deployer or one above it reads from an open repository. Without that, nothing is read unasked. */
export const reachesWorkspace = (catalog: Catalog, deployer?: LiveDeployer): boolean =>
  lineageOf(deployer).some(({ origins }) => origins.some(({ url }) => catalog.checkoutsOf(url).length));

export interface LiveQuestion extends Question {
  id: Ref;
  deployer?: LiveDeployer;
  self?: LiveDeployer;
  buildError?: string;
}

function liveValueOf(model: Model, refs: Ref[], field: FieldAtFault | undefined) {
  const pod = refs
    .values()
    .map((ref) => model.get(ref))
    .find(POD.is);
  if (field?.type !== 'container' || !pod) return undefined;
  const containers = [...(pod.spec.containers ?? []), ...(pod.spec.initContainers ?? [])];
  return textOf(fromPlain(containers), { name: field.container }, ...field.path);
}

/** One question for each deployer that lays claim to the object or, as for a pod, to an owner of it. */
export function questionsAbout(model: Model, ref: Ref, finding?: Finding): LiveQuestion[] {
  const isCause =
    finding && [finding.cause, ...ownersOf(model, finding.cause)].some((one) => keyOf(one) === keyOf(ref));
  let fault = isCause ? finding.field : undefined;
  // A deployer's own error may be about an object that it could not apply.
  const error = isCause && isDeployer(ref) && finding.evidence.find(({ from }) => keyOf(from) === keyOf(ref));
  if (error && fault?.type !== 'object' && fault?.type !== 'build') {
    fault = { type: 'build', message: error.whole ?? error.text };
  }
  // A release makes its HelmChart from its own `spec.chart`.
  const isGenerated = ref.kind === 'HelmChart' && !managersOf(model, ref).length;
  const release = isGenerated && finding?.affects.find(({ kind }) => kind === 'HelmRelease');
  if (release) {
    fault = { type: 'object', path: ['spec', 'chart', ...(fault?.type === 'object' ? fault.path : [])] };
    ref = release;
  }

  const line = [ref, ...ownersOf(model, ref)];
  const deployersOf = (one: Ref) => parentsOf(model, one).filter(isDeployer);
  const declared = line.find((one) => isDeployer(one) || deployersOf(one).length) ?? line.at(-1) ?? ref;
  const question = {
    id: refOf(declared),
    self: deployerAt(model, declared),
    ...(fault?.type === 'build' ? { buildError: fault.message } : { field: fault }),
    liveValue: finding && liveValueOf(model, [finding.cause, ...finding.affects], fault),
  };
  const deployers = deployersOf(declared).flatMap((deployer) => deployerAt(model, deployer) ?? []);
  return deployers.length ? deployers.map((deployer) => ({ ...question, deployer })) : [question];
}

export async function ask(catalog: Catalog, questions: LiveQuestion[]): Promise<Answer> {
  const answers = questions.map((question) =>
    question.self && question.buildError !== undefined
      ? locateBuildError(catalog, question.self, question.buildError)
      : locate(catalog, question),
  );
  return either(await Promise.all(answers));
}
