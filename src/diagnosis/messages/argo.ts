// Errors that only Argo CD has.
import { withoutCredentials } from './access.ts';
import { type Pattern, specField } from './pattern.ts';

export const ARGO_PATTERNS: Pattern[] = [
  [
    /dial tcp[^"]{0,80}(?::8081|repo-server)|generate manifest[^:]{0,30}: rpc error: code = Unavailable/,
    (_, { context }) => ({
      title: "Argo CD's repo server does not answer",
      nextSteps: [
        'Check the pods of argocd-repo-server, and the DNS and network policies between it and the application controller.',
      ],
      sharedId: `${context}|repo-server#download`,
      isSymptom: true,
    }),
  ],
  [
    /referencing project (\S+) which does not exist|appproject\.argoproj\.io \\?"([^"\\]+)\\?" not found/,
    ([name, otherName], { context }) => ({
      title: `AppProject ${name || otherName} not found`,
      nextSteps: ['Create the project, or correct spec.project.'],
      field: specField('project'),
      sharedId: `${context}|AppProject/${name || otherName}#missing`,
    }),
  ],
  [
    /(?:application repo|resource|namespace) (\S+) is not permitted in project '?([\w.-]*\w)|(destination)[^\n]{0,200} (?:allowed destinations|not permitted) in project '?([\w.-]*\w)/,
    ([what, project, destination, otherProject]) => ({
      title: `Project ${project || otherProject} does not permit ${destination ? 'this destination' : withoutCredentials(what)}`,
      nextSteps: ['Allow it in the AppProject, or move the Application to a project that does.'],
      field: specField(destination ? 'destination' : 'project'),
    }),
  ],
  [
    /cluster \\?"([^"\\]+)\\?" not found|there are no clusters with this name: (\S+)/,
    ([server, name], { context }) => ({
      title: `Cluster ${server || name} is not registered in Argo CD`,
      nextSteps: ['Register the cluster, or correct spec.destination.'],
      field: specField('destination'),
      sharedId: `${context}|${server || name}#cluster`,
    }),
  ],
  [
    /[Ff]ailed to (?:load live state|get cluster version|get cluster info)[^\n]{0,100}?cluster (?:info for )?\\?"([^"\\]+)/,
    ([server], { context }) => ({
      title: `Argo CD cannot read cluster ${server}`,
      nextSteps: [
        'Check that the cluster is reachable, and that the credentials in its Secret in Argo CD are still valid.',
      ],
      sharedId: `${context}|${server}#cluster`,
    }),
  ],
  [
    /(\S+) is part of applications (\S+) and (\S+)/,
    ([object, one, other], { context }) => {
      const names = [one, other].map((name) => name.slice(name.indexOf('/') + 1)).sort();
      return {
        title: `${object} belongs to both ${names.join(' and ')}`,
        nextSteps: ['Declare it in one Application only: each sync undoes the other.'],
        sharedId: `${context}|${names.join('+')}#shared`,
      };
    },
  ],
  [
    /(?:typedLive|typed value from live resource): (\S+): field not declared in schema/,
    ([path], { context }) => ({
      title: `Argo CD does not know the field ${path} of a live object`,
      nextSteps: ['Upgrade Argo CD to a version that knows this Kubernetes version, or turn on ServerSideDiff.'],
      sharedId: `${context}|${path}#schema`,
    }),
  ],
  [
    /auto-sync will wipe out all resources/,
    () => ({
      title: 'The source renders nothing, so auto-sync would delete everything',
      nextSteps: ['Check the path and the last commit. If it is meant to be empty, set allowEmpty.'],
      field: specField('source', 'path'),
    }),
  ],
];
