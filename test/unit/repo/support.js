// Real Git repositories, and kubectl as the judge of what they render.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { parseAllDocuments, stringify } from 'yaml';
import { tool } from '../../../scripts/paths.js';
import { Catalog } from '../../../src/repo/catalog.ts';

export const URL = 'https://github.com/acme/fleet';

const GIT_ENVIRONMENT = {
  ...process.env,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

let scratch;
export function scratchFolder() {
  if (!scratch) {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), 'syncsleuth-repo-')));
    process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratch, 'r'));
}

const textOf = (content) =>
  typeof content === 'string' || Buffer.isBuffer(content)
    ? content
    : [content]
        .flat()
        .map((one) => stringify(one))
        .join('---\n');

/** A repository with these files: text, an object, or a list of objects. Its remote is never contacted. */
export function repository(files, { root = scratchFolder(), remote = 'git@github.com:acme/fleet.git' } = {}) {
  const git = (...args) =>
    execFileSync('git', args, { cwd: root, env: GIT_ENVIRONMENT, stdio: 'pipe' }).toString().trimEnd();
  const attempt = (...args) => {
    try {
      return git(...args);
    } catch {
      return undefined;
    }
  };
  const lines = (text) => text.split('\n').filter(Boolean);
  const path = (name) => join(root, name);
  const write = (changes) => {
    for (const [name, content] of Object.entries(changes)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      if (content === null) rmSync(path(name), { recursive: true });
      else writeFileSync(path(name), textOf(content));
    }
  };
  const commit = (subject, changes = {}) => {
    write(changes);
    git('add', '-A');
    git('commit', '--allow-empty', '-qm', subject);
    return git('rev-parse', 'HEAD');
  };
  /** Leaves the clone as a push would. */
  const markPushed = (branch = 'main', ref = 'HEAD') => git('update-ref', `refs/remotes/origin/${branch}`, ref);

  write(files);
  git('init', '-qb', 'main', '--template=');
  git('remote', 'add', 'origin', remote);
  const checkout = {
    root,
    remotes: () => [{ name: 'origin', url: remote }],
    head: () => ({ branch: /refs\/heads\/(.*)/.exec(readFileSync(path('.git/HEAD'), 'utf8'))?.[1] }),
    uncommitted: async () => lines(git('status', '--porcelain', '-uall')).map((line) => path(line.slice(3))),
    commitOf: async (ref) => attempt('rev-parse', '--verify', `${ref}^{commit}`),
    changedFiles: async (from, to) => lines(git('diff', '--name-only', `${from}...${to}`)).map(path),
    log: async (from, to, file) =>
      lines(git('log', '--format=%H %at %s', `${from}..${to}`, '--', file)).map((line) => {
        const [hash, seconds, ...words] = line.split(' ');
        return { hash, date: new Date(seconds * 1000), subject: words.join(' ') };
      }),
    show: async (ref, file) => attempt('show', `${ref}:${relative(root, file)}`),
  };
  const catalog = new Catalog({ folders: [root], checkouts: [checkout] });

  /** A place as `file: the text of its line`. */
  const show = (place) =>
    place && `${relative(root, place.path)}: ${readFileSync(place.path, 'utf8').split('\n')[place.line].trim()}`;
  /** Asserts that an answer is sure of exactly one line. */
  const assertLine = (answer, expected) => {
    assert.deepEqual(answer.places.map(show), [expected]);
    assert.equal(show(answer.sure), expected);
  };
  return { root, path, git, write, commit, markPushed, checkout, catalog, show, assertLine };
}

export async function kustomize(directory) {
  const args = ['kustomize', '--load-restrictor=LoadRestrictionsNone', directory];
  const { stdout } = await promisify(execFile)(tool('kubernetes', 'kubectl'), args);
  return parseAllDocuments(stdout).map((document) => document.toJS());
}

export function idOf({ apiVersion, kind, metadata }) {
  const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
  return { group, kind, namespace: metadata.namespace, name: metadata.name };
}

export const web = (image = 'shop:1.0', container = {}, name = 'web') => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: { template: { spec: { containers: [{ name: 'main', image, ...container }] } } },
});

export const WEB = { group: 'apps', kind: 'Deployment', namespace: 'shop', name: 'web' };

export const imageField = (image) => ({ type: 'image', container: 'main', image });

export const fluxObject = (name, spec, kind = 'Kustomization') => ({
  apiVersion: kind === 'HelmRelease' ? 'helm.toolkit.fluxcd.io/v2' : 'kustomize.toolkit.fluxcd.io/v1',
  kind,
  metadata: { name, namespace: 'flux-system' },
  spec,
});

export const argoObject = (name, ...sources) => {
  const full = sources.map((source) => ({ repoURL: URL, ...source }));
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name, namespace: 'argocd' },
    spec: { destination: { namespace: 'shop' }, ...(full.length > 1 ? { sources: full } : { source: full[0] }) },
  };
};

/** A GitOps object as the cluster would report it. */
export function live(object, parent, origin = {}) {
  const { spec } = object;
  const origins = (spec.sources ?? [spec.source ?? spec]).map(({ repoURL = URL, path, chart }) => {
    return { type: chart ? 'helm' : 'git', url: repoURL, path, chart, follows: 'main', ...origin };
  });
  return { key: `${object.kind}/${object.metadata.name}`, id: idOf(object), spec, origins, parent };
}

export const fluxAt = (path, spec = {}) => live(fluxObject('apps', { path, ...spec }));
