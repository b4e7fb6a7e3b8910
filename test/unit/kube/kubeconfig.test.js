import assert from 'node:assert/strict';
import path from 'node:path';
import { stringify } from 'yaml';
import { kubeconfigPaths } from '../../../src/kube/kubeconfig-paths.ts';
import { loadKubeconfig } from '../../../src/kube/kubeconfig.ts';
import { certificate, contextOf, kubeconfigOf, newFolder, write } from './support.js';

const server = 'https://api.invalid:6443';
const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: 'login' };

describe('kubeconfig paths', () => {
  const env = { HOME: '/home/me', KUBECONFIG: ['/a', '', '/b', '/a'].join(path.delimiter) };

  it('prefers the setting, then KUBECONFIG, then the home folder', () => {
    assert.deepEqual(kubeconfigPaths(`~/x${path.delimiter} /y~`, env), ['/home/me/x', '/y~']);
    assert.deepEqual(kubeconfigPaths(' ', env), ['/a', '/b']);
    assert.deepEqual(kubeconfigPaths(undefined, { HOME: '/home/me', KUBECONFIG: '' }), ['/home/me/.kube/config']);
  });
});

describe('loading kubeconfigs', () => {
  const sound = kubeconfigOf({ server }, { token: 'secret' });
  const yaml = stringify(sound);
  const forms = {
    JSON: JSON.stringify(sound, null, '\t'),
    'CRLF and a byte-order mark': `\ufeff${yaml.replaceAll('\n', '\r\n')}`,
    'lone CRs': yaml.replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\ufeff${yaml}`, 'utf16le'),
    'a second document': `---\n${yaml}---\nclusters: []\n`,
    'a repeated key': `users: null\n${yaml}`,
    'anchors and merge keys': `base: &base { server: "${server}" }\n${yaml.replace(`server: ${server}`, '<<: *base')}`,
    'a slash after the server': yaml.replace(server, `${server}/`),
  };
  for (const [form, content] of Object.entries(forms)) {
    it(`reads a file with ${form} like a clean one`, async () => {
      const [clean, other] = await Promise.all([yaml, content].map((text) => loadKubeconfig([write(text)])));
      assert.deepEqual(other.problems, []);
      assert.equal(other.contexts.get('test').user.token, 'secret');
      assert.deepEqual(other.contexts, clean.contexts);
    });
  }

  it('loses only the faulty files, and quotes no credential', async () => {
    const folder = newFolder();
    const bad = write('users:\n- name: u\n  user:\n    token: hunter2: [\n');
    const files = [bad, folder, write(''), write('clusters: null\nusers: 3\ncontexts: [{}]'), write(yaml)];
    const loaded = await loadKubeconfig([path.join(folder, 'absent'), ...files]);
    assert.deepEqual(loaded.files, files);
    assert.equal(loaded.contexts.get('test').server, server);
    assert.equal(loaded.problems.length, 4);
    assert.ok(loaded.problems[0].includes(`${bad}: line 4 is not valid YAML`), loaded.problems[0]);
    assert.doesNotMatch(loaded.problems.join(), /hunter2/);
  });

  it('loses only the contexts that need a faulty entry', async () => {
    const config = kubeconfigOf({ server });
    config.clusters.push({ name: 'twice', cluster: { server } }, { name: 'twice', cluster: { server } });
    config.contexts.push(...['deleted', 'twice'].map((name) => ({ name, context: { cluster: name } })));
    const file = write(config);
    const { contexts } = await loadKubeconfig([file]);
    assert.equal(contexts.get('test').error, undefined);
    assert.ok(contexts.get('deleted').error.includes(`${file} names the cluster "deleted", which no kubeconfig`));
    assert.match(contexts.get('twice').error, /cluster "twice" in .* is defined twice/);
  });

  const pem = () => btoa(certificate('server').cert);
  const faults = [
    [/has no server/, () => [{ server: null }]],
    [/not an http or https URL/, () => [{ server: 'ftp://x' }]],
    [/certificate-authority that can't be read/, () => [{ 'certificate-authority': 'gone.crt' }]],
    [/not PEM in base64/, () => [{ 'certificate-authority-data': 'DATA+OMITTED' }]],
    [/both certificate-authority and/, () => [{ 'certificate-authority': 'a', 'certificate-authority-data': pem() }]],
    [/and insecure-skip/, () => [{ 'certificate-authority-data': pem(), 'insecure-skip-tls-verify': 'yes' }]],
    [/proxy-url that is not/, () => [{ 'proxy-url': 'ftp://x' }]],
    [/no client-key/, () => [{}, { 'client-certificate-data': pem() }]],
    [/needs text for token/, () => [{}, { token: 7 }]],
    [/both a token and a username/, () => [{}, { token: 't', username: 'u' }]],
    [/without as/, () => [{}, { 'as-groups': ['g'] }]],
    [/needs the apiVersion/, () => [{}, { exec: { ...exec, apiVersion: 'client.authentication.k8s.io/v1alpha1' } }]],
    [/gke-gcloud-auth-plugin/, () => [{}, { 'auth-provider': { name: 'gcp' } }]],
    [/kubelogin convert-kubeconfig/, () => [{}, { 'auth-provider': { name: 'azure' } }]],
  ];
  for (const [message, make] of faults) {
    it(`says: ${message.source}`, async () => {
      const [cluster, user] = make();
      assert.match((await contextOf({ server, ...cluster }, user)).error, message);
    });
  }

  it('sends no credentials to a server without TLS, and runs no plugin beside a token', async () => {
    assert.deepEqual((await contextOf({ server: 'localhost:8001' }, { token: 't' })).user, {});
    assert.equal((await contextOf({ server }, { token: 't', exec })).signInCommand, undefined);
  });

  it('shows the sign-in command without its secrets', async () => {
    const args = ['get-token', '--oidc-client-secret=s3', '--password', 'p4', '--name', 'my cluster'];
    const { signInCommand } = await contextOf({ server }, { exec: { ...exec, args } });
    assert.equal(signInCommand, 'login get-token --oidc-client-secret=*** --password *** --name "my cluster"');
  });

  it('changes the identity with the server or CA, and the fingerprint with credentials too', async () => {
    const contexts = await Promise.all([
      contextOf({ server }, { token: 'a' }),
      contextOf({ server }, { token: 'b' }),
      contextOf({ server: `${server}/prefix` }, { token: 'a' }),
      contextOf({ server, 'certificate-authority-data': pem() }, { token: 'a' }),
    ]);
    assert.equal(contexts[0].identity, contexts[1].identity);
    assert.equal(new Set(contexts.map((context) => context.identity)).size, 3);
    assert.equal(new Set(contexts.map((context) => context.fingerprint)).size, 4);
  });
});
