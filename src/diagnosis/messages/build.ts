// Why manifests could not be built: kustomize, Helm templates, SOPS and variable substitution.
import { gist } from '../text.ts';
import { withoutCredentials } from './access.ts';
import { type Meaning, missingData, type Pattern, specField } from './pattern.ts';

const inSource = (title: string, step: string, message: string, clause?: string): Meaning => ({
  title,
  nextSteps: [step],
  clause,
  field: { type: 'build', message },
});

/** kustomize's `Namespace.v1.[noGrp]/shop.[noNs]` becomes `Namespace shop`. */
const objectOf = (id: string): string => id.replace(/^(\w+)\.[^/]+\/(.+)\.[^.]+$/, '$1 $2');

const lastMatch = (pattern: RegExp, text: string) => [...text.matchAll(pattern)].at(-1);

export const BUILD_PATTERNS: Pattern[] = [
  [
    /kustomization path not found: (?:stat )?([^:]*)|([^\s:]+): app path does not exist/,
    ([fluxPath, argoPath]) => ({
      title: `Path ${fluxPath || argoPath} is not in the source`,
      nextSteps: [
        fluxPath.includes('\\')
          ? 'Write the path with forward slashes.'
          : 'Correct the path, which is relative to the root of the source, or commit the directory. The source itself is fine.',
      ],
      field: argoPath ? specField('source', 'path') : specField('path'),
    }),
  ],
  [
    /(\S+) is SOPS encrypted, configuring decryption is required/,
    ([object], subject) => ({
      title: `${object} is SOPS encrypted, but decryption is not configured`,
      nextSteps: [`Set spec.decryption on ${subject.kind} ${subject.name}.`],
      field: specField('decryption'),
    }),
  ],
  [
    /(?:decryption failed for '([^']+)'[^]{0,400}?)?(?:cannot get sops data key|[Ff]ailed to get the data key|Error getting data key)/,
    ([object], _, message) => ({
      title: `SOPS has no key that decrypts ${object || 'a file'}`,
      nextSteps: [
        'Check that the Secret in spec.decryption.secretRef holds the key that the file was encrypted for, in an entry whose name ends in .agekey (age) or .asc (PGP). Paths in the message are inside the controller, and beside the point.',
      ],
      clause: message.split('\n', 1)[0],
      field: specField('decryption'),
    }),
  ],
  [
    /variable not set \(strict mode\): "([^"]+)"/,
    ([name], _, message) =>
      inSource(
        `Variable \${${name}} is not set for postBuild substitution`,
        `If it belongs to a script, escape it as $\${${name}}, or annotate the object kustomize.toolkit.fluxcd.io/substitute: disabled. If it is meant for Flux, define it in spec.postBuild.`,
        message,
      ),
  ],
  [
    /substitute from '(ConfigMap|Secret)\/([^']+)' error: [^\n]{0,200}not found/,
    ([kind, name], subject) => ({
      ...missingData(subject, kind, name),
      field: specField('postBuild', 'substituteFrom'),
    }),
  ],
  [
    /could not resolve (\w+) chart values reference '([^']+)' with key '([^']*)': (.{0,200})|missing key '([^']+)' in (\w+) '([^']+)'|could not find (ConfigMap|Secret) '([^']+)'/,
    ([kind, name, key, why, oldKey, oldKind = '', oldName = '', absentKind = '', absentName = ''], subject) => {
      const lacked = oldKey || (/key not found/.test(why) ? key || 'values.yaml' : undefined);
      const field = specField('valuesFrom');
      if (why && !/not found/.test(why)) {
        return {
          title: `Values in ${kind} ${name} are unusable: ${gist(why)}`,
          nextSteps: [`Correct ${key} in it.`],
          field,
        };
      }
      const meaning = missingData(subject, kind || oldKind || absentKind, name || oldName || absentName, lacked);
      const hint = lacked === 'values.yaml' ? ['values.yaml is the default key: set valuesKey to use another.'] : [];
      return { ...meaning, nextSteps: [...meaning.nextSteps, ...hint], field };
    },
  ],
  [
    /execution error at \(([^)]+)\): ([^\n]{1,300})/,
    ([place, text]) => ({
      title: `The chart rejects its values: ${gist(text)}`,
      nextSteps: [`Give the value that ${place} asks for.`],
      field: specField('values'),
    }),
  ],
  [
    /chart requires kubeVersion: (.{1,80}?) which is incompatible with Kubernetes (\S+)/,
    ([range, version]) => ({
      title: `The chart needs Kubernetes ${range}, but the cluster runs ${version}`,
      nextSteps: ['Pin a chart version that supports this cluster, or upgrade the cluster.'],
    }),
  ],
  [
    /values don't meet the specifications of the schema[^]{0,200}?\n\s*- ([^\n]{1,200})/,
    ([first]) => ({
      title: `Values do not fit the chart's schema: ${first}`,
      nextSteps: ["Correct the values. After a chart upgrade, read the chart's notes for renamed keys."],
      field: specField('values'),
    }),
  ],
  [
    /(?:template: |parse error at \(|YAML parse error on )([\w./-]+\/templates\/[\w./-]+)[^\n]{0,600}/,
    ([file], _, message) =>
      inSource(
        `Template ${file.replace(/^.*\/templates\//, '')} fails: ${gist(message)}`,
        `Check the values that ${file} reads, then the template itself.`,
        message,
      ),
  ],
  [
    // kustomize reads the web page that it gets in place of a repository as YAML, and complains of that.
    /accumulating resources from '((?:https?:|ssh:|git@|github\.com\/)[^']+)'/,
    ([url], _, message) =>
      inSource(
        `Remote base ${withoutCredentials(url)} cannot be loaded`,
        'Check its address and ref, and that it can be read without credentials. A YAML error here means that a web page came back.',
        message,
      ),
  ],
  [
    /failed to decode Kubernetes YAML from ([^\s:]+): missing Resource metadata/,
    ([file], _, message) =>
      inSource(
        `${file} is not a Kubernetes manifest`,
        'Without a kustomization.yaml, every YAML file under the path is applied. Add one, or list the file in .sourceignore.',
        message,
      ),
  ],
  [
    /(?:invalid Kustomization|kustomize build failed|couldn't make target for path '[^']*'): json: unknown field \\?"([^"\\]+)/,
    ([field], _, message) =>
      inSource(
        `A kustomization.yaml has the unknown field ${field}`,
        'Correct its spelling or indentation. A Flux Kustomization must not be in a file of that name.',
        message,
      ),
  ],
  [
    /(yaml: (?:unmarshal errors:\s+)?line (\d+): [^\n]{1,200}?)(?: in File: ([^\s']+)|': |$|\n)/,
    ([error, line, inFile], _, message) => {
      const file =
        inFile ||
        lastMatch(
          /(?:accumulating resources from|failed to decode Kubernetes YAML from|Failed to unmarshal) ['"]?([^'":]+)/g,
          message,
        )?.[1];
      const title = `Invalid YAML${file ? ` in ${file}` : ''} at line ${line}`;
      return inSource(
        title,
        'Correct the YAML there. The fault is often on the line before.',
        message,
        file ? `${file}: ${error}` : error,
      );
    },
  ],
  [
    /accumulating resources from '[^']+'[^]*no such file or directory/,
    (_, __, message) => {
      const pattern =
        /accumulating resources from '([^']+)': (?:(?!accumulating)[^\n]){0,400}?no such file or directory/g;
      const [clause, entry = 'A listed resource'] = lastMatch(pattern, message) ?? [];
      const step = `Commit ${entry}, or correct or drop its entry under resources in kustomization.yaml.`;
      return inSource(`${entry} is listed in a kustomization but does not exist`, step, message, clause);
    },
  ],
  [
    /(?:open|lstat|stat) ([^\s:]+): no such file or directory/,
    ([path], _, message) =>
      inSource(`File ${path} does not exist`, 'Commit the file, or correct the reference to it.', message),
  ],
  [
    /unable to find one of 'kustomization\.yaml'[^\n]{0,80} in directory '([^']*)'/,
    ([path], _, message) =>
      inSource(`Directory ${path} has no kustomization.yaml`, 'Add one, or list its files one by one.', message),
  ],
  [
    /may not add resource with an already registered id: ([^\s']+)/,
    ([id], _, message) =>
      inSource(`${objectOf(id)} is declared twice`, 'Remove one of the two, or include it only once.', message),
  ],
  [
    /(?:no matches for (?:original )?Id|no resource matches strategic merge patch|failed to find unique target for patch) "?([^\s";]+)/,
    ([id], _, message) =>
      inSource(
        `A patch targets ${objectOf(id)}, which is not in the build`,
        "Correct the patch's kind, name and namespace.",
        message,
      ),
  ],
];
