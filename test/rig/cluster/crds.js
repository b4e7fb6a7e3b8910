import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { ROOT } from '../../../scripts/paths.js';
import { KINDS } from '../fixtures/kinds.js';

const UPSTREAM_DIR = path.join(ROOT, '..', 'shared', 'data', 'crds');

const pluralOf = (kind) => `${kind.toLowerCase().replace(/y$/, 'ie')}s`;

/** A CRD that accepts any content. */
export function minimalCrd({ kind, apiVersion, statusSubresource = true }) {
  const [group, version] = apiVersion.split('/');
  const plural = pluralOf(kind);
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: statusSubresource ? { status: {} } : {},
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      ],
    },
  };
}

function upstreamCrds() {
  if (!fs.existsSync(UPSTREAM_DIR)) return [];
  return fs
    .readdirSync(UPSTREAM_DIR, { recursive: true })
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => parse(fs.readFileSync(path.join(UPSTREAM_DIR, file), 'utf8')));
}

let all;

/** One CRD for each of KINDS: the upstream one where it lies beside the checkout, else a minimal one. */
export function allCrds() {
  all ??= new Map([...KINDS.map(minimalCrd), ...upstreamCrds()].map((crd) => [crd.spec.names.kind, crd]));
  return [...all.values()];
}
