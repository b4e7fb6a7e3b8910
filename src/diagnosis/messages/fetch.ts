import { type Client, hostOf, isOutage, OBSTACLES, obstacleStep, obstacleTitle, withoutCredentials } from './access.ts';
import { MISSING_DATA, type Pattern, specField } from './pattern.ts';
import type { FieldAtFault } from '../finding.ts';

/** A repository as one of Flux's sources or an Application reads it. */
export interface Repository {
  url: string;
  client: Client;
  /** Where the manifest names each part. */
  fields: Partial<Record<'url' | 'credentials' | 'revision' | 'chart', FieldAtFault>>;
}

/** Why a repository could not be fetched. */
export function fetchPatterns({ url, client, fields }: Repository): Pattern[] {
  const host = hostOf(url) || 'the server';
  const address = withoutCredentials(url) || 'the repository';
  const missingRevision = (what: string) => ({
    title: `${what} not found in ${address.replace(/^\w+:\/\//, '')}`,
    nextSteps: ['Correct the branch, tag or version, or publish it.'],
    field: fields.revision,
  });

  return [
    ...MISSING_DATA,
    [
      /no '([^']+)' chart with version matching '([^']*)' found|chart \\?"([^"\\]+)\\?" (?:version|matching) \\?"?([^"\\ ]+)\\?"? not found/,
      ([chart, version, argoChart, argoVersion]) => ({
        title: `Chart ${chart || argoChart} has no version ${version || argoVersion}`,
        nextSteps: ['Correct the chart version, or publish it.'],
        field: fields.chart,
      }),
    ],
    [
      /no chart name found|chart \\?"[^"]+" not found/,
      () => ({
        title: 'Chart not found in its repository',
        nextSteps: ['Correct the name of the chart.'],
        field: fields.chart,
      }),
    ],
    [
      /couldn't find remote ref \\?"?(?:refs\/\w+\/)?([^"\s\\]+)|[Uu]nable to resolve '([^']+)' to a commit/,
      ([ref, argoRef]) => missingRevision(`Revision ${ref || argoRef}`),
    ],
    [
      /no match found for semver: (.{1,40})|could not locate a version matching provided version string (\S+)/,
      ([range, chartRange]) => missingRevision(`Version ${range || chartRange}`),
    ],
    [
      /(?:failed to|unable to) verify[^:]{0,60}(?:signature|commit|tag)|no matching signatures|signature verification/i,
      () => ({
        title: 'Signature verification failed',
        nextSteps: ['Find out who published this revision. Sign it with a trusted key, or add the new key.'],
      }),
    ],
    [
      /protected branch|pre-receive hook declined|push declined|not allowed to push/i,
      () => ({
        title: `Cannot push: a branch rule of ${host} declines the commit`,
        nextSteps: ['Push to another branch with spec.git.push.branch, or exempt these credentials from the rule.'],
      }),
    ],
    [
      /marked as read.only|[Ww]rite access to repository not granted|failed to push[^\n]{0,200}(?:authorization failed|denied)/,
      () => ({
        title: `Cannot push: the credentials may not write to ${host}`,
        nextSteps: [
          `Give the key or token in ${client.credentials} write access. Flux's deploy key is read-only by default.`,
        ],
      }),
    ],
    [
      /unable to determine latest version from provided list|version list argument cannot be empty/,
      () => ({
        title: 'No tag of the image matches the policy',
        nextSteps: ['Compare spec.policy and spec.filterTags with the tags that the ImageRepository found.'],
        field: specField('policy'),
      }),
    ],
    ...OBSTACLES.map(([obstacle, pattern]): Pattern => [
      pattern,
      (_, { context, namespace }) => ({
        title: `Cannot fetch: ${obstacleTitle(obstacle, host)}`,
        nextSteps: [obstacleStep(obstacle, host, client)],
        field: obstacle === 'auth' || obstacle === 'hostKey' ? (fields.credentials ?? fields.url) : fields.url,
        sharedId: url ? `${context}|${namespace}/${isOutage(obstacle) ? host : address}#${obstacle}` : undefined,
      }),
    ]),
    [/MANIFEST_UNKNOWN|manifest unknown/, () => missingRevision('Tag')],
    [/reference not found|unable to resolve (?:commit|tag)/, () => missingRevision('Revision')],
    [
      /repository not found|NAME_UNKNOWN|404 Not Found|NoSuchBucket|bucket '[^']+' (?:does not exist|not found)/i,
      () => ({
        title: `${address} does not exist, or is hidden from these credentials`,
        nextSteps: [
          `Check the address. If it is right, give ${client.credentials} access: servers hide private repositories.`,
        ],
        field: fields.url,
      }),
    ],
  ];
}
