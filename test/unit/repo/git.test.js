import assert from 'node:assert/strict';
import { historyOf } from '../../../src/repo/git/history.ts';
import { isSameRepository, repositoryName, webPageOf } from '../../../src/repo/git/remotes.ts';
import { traceChange } from '../../../src/repo/git/trace.ts';
import { locate } from '../../../src/repo/locate/locate.ts';
import { fluxAt, repository, URL, web, WEB } from './support.js';

const HASH = '3f2a91c'.padEnd(40, '0');
const revision = (hash) => `main@sha1:${hash}`;

describe('remotes', () => {
  const SPELLINGS = [
    [
      'https://github.com/acme/fleet',
      'git@github.com:Acme/Fleet.git',
      'ssh://git@github.com/acme/fleet.git/',
      'ssh://git@ssh.github.com:443/acme/fleet',
      'https://user:token@github.com/acme/fleet/',
      'github.com:/acme/fleet',
    ],
    ['https://github.com/acme/fleet-old'],
    ['https://gitlab.com/acme/fleet'],
    ['https://gitlab.com/acme/team/fleet.git', 'git@gitlab.com:acme/team/fleet'],
    [
      'https://acme@dev.azure.com/acme/ops/_git/fleet',
      'git@ssh.dev.azure.com:v3/acme/ops/fleet',
      'https://acme.visualstudio.com/ops/_git/fleet',
      'acme@vs-ssh.visualstudio.com:v3/acme/ops/fleet',
    ],
    ['https://git.example.com/scm/ops/fleet.git', 'ssh://git@git.example.com:7999/ops/fleet.git'],
    ['/srv/git/fleet'],
  ];

  it('takes all spellings of a repository as one, and no others', () => {
    const all = SPELLINGS.flatMap((group, index) => group.map((url) => ({ url, index })));
    for (const a of all)
      for (const b of all) assert.equal(isSameRepository(a.url, b.url), a.index === b.index, `${a.url} ${b.url}`);
  });

  it('sees through an SSH alias of the same host', () => {
    const aliases = ['github-work', 'github.com-work', 'gitlab-work'];
    assert.deepEqual(
      aliases.map((host) => isSameRepository(`git@${host}:acme/fleet`, URL)),
      [true, true, false],
    );
  });

  it('gives the web page at the revision, without credentials', () => {
    const page = (url) =>
      webPageOf({ type: 'git', url, path: './apps/a b', attempted: revision(HASH) })?.replace(HASH, 'H');
    assert.equal(page('https://u:secret@github.com/acme/fleet.git'), 'https://github.com/acme/fleet/tree/H/apps/a%20b');
    assert.equal(
      page('ssh://git@gitlab.example.com:2222/a/b/c'),
      'https://gitlab.example.com/a/b/c/-/tree/H/apps/a%20b',
    );
    assert.equal(page('git@bitbucket.org:acme/fleet'), 'https://bitbucket.org/acme/fleet/src/H/apps/a%20b');
    assert.equal(
      page('git@ssh.dev.azure.com:v3/a/b/c'),
      'https://dev.azure.com/a/b/_git/c?path=/apps/a%20b&version=GCH',
    );
    assert.equal(page('git@git.example.com:a/b'), 'https://git.example.com/a/b');
    assert.equal(page('file:///srv/git/fleet'), undefined);
    assert.equal(repositoryName('https://u:secret@github.com/acme/fleet.git'), 'github.com/acme/fleet');
  });
});

describe('what changed', () => {
  let repo, good, failing, files;
  before(async () => {
    const configMapGenerator = [{ name: 'settings', files: ['app.conf'] }];
    repo = repository({
      'app/kustomization.yaml': { resources: ['web.yaml', 'api.yaml'], configMapGenerator },
      'app/web.yaml': web('shop:1', { envFrom: [{ configMapRef: { name: 'settings' } }] }),
      'app/api.yaml': web('api:1', {}, 'api'),
      'app/app.conf': 'a',
    });
    good = repo.commit('Start');
    repo.commit('Change the API', { 'app/api.yaml': web('api:2', {}, 'api') });
    failing = repo.commit('Change a setting', { 'app/app.conf': 'b', 'README.md': 'Hello' });
    repo.commit('Too late', { 'app/app.conf': 'c' });
    ({ files } = await locate(repo.catalog, { id: WEB, deployer: fluxAt('app') }));
  });
  const commits = async (origin) =>
    (await historyOf(repo.checkout, origin, files)).commits.map(({ subject, files }) => [subject, files]);

  it('lists the commits that touch the object or its ConfigMap, whether or not they applied', async () => {
    const expected = [['Change a setting', [repo.path('app/app.conf')]]];
    assert.deepEqual(
      await commits({ fetched: revision(failing), attempted: revision(failing), applied: revision(good) }),
      expected,
    );
    assert.deepEqual(await commits({ fetched: failing, attempted: good, applied: failing, previous: good }), expected);
  });

  it("doesn't blame a revision that has not been tried", async () => {
    assert.deepEqual(await commits({ fetched: HASH, attempted: failing, applied: failing, previous: good }), [
      ['Change a setting', [repo.path('app/app.conf')]],
    ]);
  });

  it('asks for a fetch where the clone lacks a revision, and says nothing without a good one', async () => {
    assert.match(
      (await historyOf(repo.checkout, { fetched: HASH, applied: good }, files, true)).note,
      /lacks 3f2a91c\. Fetch/,
    );
    assert.equal(await historyOf(repo.checkout, { fetched: failing, attempted: failing }, files), undefined);
  });
});

describe('tracing a change', () => {
  let repo, old, fresh;
  const trace = ({ unsaved = [], fetched = old, attempted, applied = old, follows = 'main', ...delivery } = {}) => {
    const origin = {
      type: 'git',
      url: URL,
      follows,
      fetched: revision(fetched),
      attempted: revision(attempted ?? applied),
      applied: revision(applied),
    };
    const change = { checkout: repo.checkout, files: [repo.path('web.yaml')], unsaved: unsaved.map(repo.path) };
    return traceChange(change, { name: 'Kustomization apps', usesFiles: true, origin, ...delivery });
  };
  const stage = async (options) => {
    const { stage, hasFailed } = await trace(options);
    return hasFailed ? `${stage}, failed` : stage;
  };
  beforeEach(() => {
    repo = repository({ 'web.yaml': web() });
    old = repo.commit('Start');
    repo.markPushed();
  });
  const change = () => (fresh = repo.commit('Bump', { 'web.yaml': web('shop:2') }));

  it('names each stage in turn', async () => {
    assert.equal(await stage({ unsaved: ['web.yaml'] }), 'unsaved');
    repo.write({ 'web.yaml': web('shop:2') });
    assert.equal(await stage({ unsaved: ['other.yaml'] }), 'uncommitted');
    repo.git('checkout', '-qb', 'fix');
    change();
    assert.equal(await stage(), 'unpushed');
    repo.markPushed('fix');
    assert.match((await trace()).text, /^Pushed to origin\/fix, but Kustomization apps follows main/);
    repo.markPushed();
    assert.equal(await stage({ usesFiles: false }), 'unreferenced');
    assert.equal(await stage(), 'unfetched');
    assert.equal(await stage({ sourceFailure: 'authorization failed' }), 'unfetched, failed');
    assert.equal(await stage({ fetched: fresh, isSuspended: true }), 'suspended');
    assert.equal(await stage({ fetched: fresh, failure: 'Of the old revision' }), 'unapplied');
    assert.equal(await stage({ fetched: fresh, attempted: fresh, failure: 'Build failed' }), 'unapplied, failed');
    assert.equal(await stage({ fetched: fresh, attempted: fresh, isCheckingHealth: true }), 'rollingOut');
    const applied = { fetched: fresh, applied: fresh };
    assert.equal(await stage({ ...applied, rollout: { state: 'progressing', text: '1/3' } }), 'rollingOut');
    assert.equal(await stage({ ...applied, rollout: { state: 'failing', text: 'No image' } }), 'rollingOut, failed');
    assert.equal(await stage({ ...applied, isSuspended: true }), 'live');
  });

  it("doesn't call a file live that Git ignores", async () => {
    repo.commit('Ignore', { '.gitignore': 'local.yaml', 'local.yaml': web() });
    const file = repo.path('local.yaml');
    const { stage } = await traceChange({ checkout: repo.checkout, files: [file], file, unsaved: [] }, undefined);
    assert.equal(stage, 'uncommitted');
  });

  it('is not held up by unpushed commits to other files', async () => {
    repo.commit('Other', { 'other.yaml': 'a: b' });
    assert.equal(await stage(), 'live');
  });

  it('recognizes a change that was squashed into the branch', async () => {
    repo.git('checkout', '-qb', 'fix');
    change();
    const squashed = repo.git('commit-tree', 'HEAD^{tree}', '-p', old, '-m', 'Squashed');
    assert.equal(await stage({ fetched: squashed, applied: squashed }), 'live');
  });

  it('knows that a tag stays where it is', async () => {
    repo.git('tag', 'v1');
    change();
    repo.markPushed();
    assert.match((await trace({ follows: 'v1' })).text, /follows v1, which doesn't hold the change/);
  });

  it("doesn't take an old commit that a shallow clone lacks for a newer one", async () => {
    change();
    repo.markPushed();
    assert.equal(await stage({ fetched: fresh, applied: HASH }), 'unapplied');
  });

  it('says when the cluster is ahead of the clone, or a later commit undid the change', async () => {
    change();
    assert.equal(await stage({ fetched: HASH, applied: HASH }), 'unpushed');
    repo.markPushed();
    assert.match((await trace({ fetched: HASH, applied: HASH })).text, /^Live.*lacks that commit/);
    const reverted = repo.git('commit-tree', `${old}^{tree}`, '-p', fresh, '-m', 'Revert');
    assert.match((await trace({ fetched: reverted, applied: reverted })).text, /A later commit changed web.yaml again/);
  });
});
