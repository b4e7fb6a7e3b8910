// Why the API server refused an object, whether Flux, Helm, Argo CD or a workload's controller sent it.
import type { Ref } from '../../model/resource.ts';
import type { Pattern } from './pattern.ts';
import { clip } from '../text.ts';

/** The object that a message is about, as Flux or the API server names it. */
function objectIn(message: string): string {
  const [, kind, name] =
    /\b([A-Z]\w+)\/(?:[\w.-]+\/)?([\w.:-]+) (?:dry-run|apply|patch|delete|immutable|namespace)/.exec(message) ??
    /\b([A-Z]\w+)(?:\.[\w.]+)? \\?"([^"\\]+)\\?" (?:is invalid|in namespace)/.exec(message) ??
    [];
  if (kind) return `${kind} ${name}`;
  return /^Error creating|^create Pod|\bpods "/.test(message) ? 'its pods' : 'an object';
}

const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

function serviceIn(message: string, { context }: Ref): Ref | undefined {
  const [, name, namespace] = /https:\/\/([\w-]+)\.([\w-]+)\.svc\b/.exec(message) ?? [];
  return name ? { context, group: '', kind: 'Service', namespace, name } : undefined;
}

export const APPLY_PATTERNS: Pattern[] = [
  [
    /admission webhook \\?"([^"\\]+)\\?" denied the request|ValidatingAdmissionPolicy '([^']+)'[^\n]{0,100} denied request/,
    ([webhook, policy], _, message) => ({
      title: `${webhook ? `Webhook ${webhook}` : `Admission policy ${policy}`} denies ${objectIn(message)}`,
      nextSteps: [
        'Change the object to satisfy the policy quoted, or have it exempted. This is not RBAC, and retrying will not help.',
      ],
    }),
  ],
  [
    /failed calling webhook \\?"([^"\\]+)|conversion webhook for \S+ Kind=(\w+) failed/,
    ([webhook, kind], subject, message) => ({
      title: `${webhook ? `Webhook ${webhook}` : `The conversion webhook for ${kind}`} ${/x509/.test(message) ? 'has an untrusted certificate' : 'does not answer'}`,
      nextSteps: [
        'Check the pods, Service and certificate behind the webhook. If it was uninstalled, delete its webhook configuration.',
      ],
      sharedId: `${subject.context}|${webhook || kind}#webhook`,
      needs: serviceIn(message, subject),
      mayPass: true,
    }),
  ],
  [
    /violates PodSecurity \\?"([^"\\]+)\\?": ?([^(]{0,50})/,
    ([level, first]) => ({
      title: `Pod Security ${level} forbids its pods: ${first.trim()}`,
      nextSteps: [
        "Make the pod comply, or deliberately relax the namespace's pod-security.kubernetes.io/enforce label. Without that label, the cluster's default applies.",
      ],
      field: { type: 'podSpec', path: ['securityContext'] },
    }),
  ],
  [
    /error looking up service account ([\w.-]+)\/([\w.-]+)/,
    ([namespace, name], { context }) => ({
      title: `ServiceAccount ${name} not found`,
      nextSteps: [`Create ServiceAccount ${name} in namespace ${namespace}, or correct serviceAccountName.`],
      field: { type: 'podSpec', path: ['serviceAccountName'] },
      sharedId: `${context}|ServiceAccount/${namespace}/${name}#missing`,
      mayPass: true,
    }),
  ],
  [
    /exceeded quota: ([\w.-]+), requested: ([\w./-]+)/,
    ([quota, resource], { context, namespace }) => ({
      title: `Quota ${quota} has no room for more ${resource}`,
      nextSteps: [`Raise ResourceQuota ${quota}, or ask for less. A rolling update needs room for its extra pods.`],
      sharedId: `${context}|ResourceQuota/${namespace}/${quota}#exceeded`,
      mayPass: true,
    }),
  ],
  [
    /failed quota: ([\w.-]+): must specify ([\w.,-]+)/,
    ([quota, resources]) => ({
      title: `Quota ${quota} requires ${resources}`,
      nextSteps: ['Set them on every container, or give the namespace defaults with a LimitRange.'],
      field: { type: 'podSpec', path: ['containers'] },
    }),
  ],
  [
    /(?:maximum|minimum) (\S+) usage per (?:Container|Pod|PersistentVolumeClaim) is/,
    ([resource]) => ({
      title: `A LimitRange forbids the ${resource} asked for`,
      nextSteps: ["Bring the requests and limits within the namespace's LimitRange, or widen it."],
    }),
  ],
  [
    /no (PriorityClass) with name (\S+) was found|(RuntimeClass) "([^"]+)" not found/,
    ([priority, priorityName, runtime, runtimeName], { context }) => ({
      title: `${priority || runtime} ${priorityName || runtimeName} not found`,
      nextSteps: ['Create it, or correct its name in the pod template.'],
      field: { type: 'podSpec', path: [priority ? 'priorityClassName' : 'runtimeClassName'] },
      sharedId: `${context}|${priority || runtime}/${priorityName || runtimeName}#missing`,
      mayPass: true,
    }),
  ],
  [
    /no matches for kind \\?"(\w+)\\?" in version \\?"([^"\\]+)|could not find ([\w.-]+)\/(\w+) for requested resource/,
    ([fluxKind, version, group, argoKind], { context }) => {
      const [kind, api] = [fluxKind || argoKind, version || group];
      const isRemoved =
        /^(extensions|apps|batch|policy|autoscaling|[\w.]+(?<!gateway\.networking)\.k8s\.io)\/v\d(alpha|beta)/.test(
          api,
        );
      return {
        title: isRemoved ? `The cluster does not serve ${kind} in ${api}` : `CRD for ${kind} (${api}) is not installed`,
        nextSteps: [
          isRemoved
            ? 'Move the manifest to an apiVersion that this Kubernetes version serves.'
            : 'Install the CRD first: apply the custom resource from a Kustomization that depends on the one with the operator, or in a later sync wave. If the CRD is there, correct the apiVersion.',
        ],
        sharedId: `${context}|${kind}.${api}#crd`,
      };
    },
  ],
  [
    /metadata\.annotations: Too long/,
    (_, __, message) => ({
      title: `${capital(objectIn(message))} is too large for client-side apply`,
      nextSteps: [
        'Add the sync option ServerSideApply=true. Client-side apply copies the whole object into an annotation.',
      ],
      field: { type: 'object', path: ['spec', 'syncPolicy'] },
    }),
  ],
  [
    /field is immutable|is immutable after creation|updates to statefulset spec for fields other than[^\n]{0,250}forbidden|may not change once set|cannot change roleRef/,
    (_, __, message) => {
      const path = /is invalid: \[?([\w.[\]]+): /.exec(message)?.[1];
      return {
        title: `${capital(objectIn(message))} cannot be updated: ${path && path !== 'spec' ? path : 'a changed field'} is immutable`,
        nextSteps: [
          'Revert the change, or have the object recreated (delete it, or enable force) once you know that is safe. Until then it blocks all that is applied with it.',
        ],
        // A dump of the whole value can stand between the field and the verdict.
        clause: message.replace(/(Invalid value: )[^]{120,}(: field is immutable)/, '$1…$2'),
      };
    },
  ],
  [
    /User \\?"([^"\\]+)\\?" cannot (\w+) resource \\?"([^"\\]+)/,
    ([user, verb, resource]) => ({
      title: `${user.replace(/^system:serviceaccount:([^:]+):/, 'ServiceAccount $1/')} may not ${verb} ${resource}`,
      nextSteps: ['Grant it through a Role or ClusterRole, or deploy with an account that has the right.'],
    }),
  ],
  [
    /namespaces \\?"([^"\\]+)\\?" not found/,
    ([name], { context }) => ({
      title: `Namespace ${name} not found`,
      nextSteps: ['Declare the Namespace in Git, or have the deployer create it.'],
      sharedId: `${context}|Namespace//${name}#missing`,
    }),
  ],
  [
    /in namespace (\S+) because it is being terminated/,
    ([name], { context }) => ({
      title: `Namespace ${name} is being deleted`,
      nextSteps: ['Nothing can be created in it until the deletion has finished.'],
      needs: { context, group: '', kind: 'Namespace', name },
      mayPass: true,
    }),
  ],
  [
    /namespace not specified/,
    (_, __, message) => ({
      title: `${capital(objectIn(message))} has no namespace`,
      nextSteps: ['Set metadata.namespace on it, or spec.targetNamespace on the Kustomization.'],
    }),
  ],
  [
    /invalid ownership metadata/,
    (_, __, message) => ({
      title: `${capital(objectIn(message))} exists already, outside this release`,
      nextSteps: ['Delete or rename it, or give it the Helm labels and annotations that the message lists.'],
    }),
  ],
  [
    /Apply failed with \d+ conflicts?: conflicts? with \\?"([^"\\]+)/,
    ([manager], _, message) => ({
      title: `${manager} owns a field of ${objectIn(message)}`,
      nextSteps: [`Leave the field out of the manifest, or stop ${manager} from setting it.`],
    }),
  ],
  [
    /(\S+): field not declared in schema|unknown field \\?"([^"\\]+)/,
    ([path, field], _, message) => ({
      title: `${capital(objectIn(message))} has no field ${path || field}`,
      nextSteps: ['Correct its spelling or indentation, or upgrade the CRD to a version that has it.'],
    }),
  ],
  [
    /" is invalid: \[?([^\n]{1,300})|failed to create typed patch object[^:]{0,100}(?::[^:]{0,100}\))?: ([^\n]{1,300})/,
    ([invalid, mistyped], _, message) => ({
      title: `${capital(objectIn(message))} is invalid: ${clip(invalid || mistyped, 80)}`,
      nextSteps: ['Correct the field that the message names.'],
    }),
  ],
];
