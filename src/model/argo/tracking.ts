// Argo CD's tracking annotation, for an Application that lists no objects.
import type { Resource } from '../resource.ts';
import type { Application } from './application.ts';

/** Annotations get copied, so one counts only on the object that it names. */
export function argoMarks({ annotations, group, kind, namespace, name }: Resource): string[] {
  const id = annotations['argocd.argoproj.io/tracking-id'];
  const address = `:${group}/${kind}:${namespace}/${name}`;
  return id?.endsWith(address) ? [`argo:${id.slice(0, -address.length)}`] : [];
}

/** Outside the controller's namespace, an Application goes by `<namespace>_<name>`. */
export function instanceMarks({ namespace, name, status }: Application): string[] {
  if (status.resources) return [];
  const isAtHome = (status.controllerNamespace ?? namespace) === namespace;
  return [`argo:${namespace}_${name}`, ...(isAtHome ? [`argo:${name}`] : [])];
}
