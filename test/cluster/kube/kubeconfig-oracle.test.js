import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { kubeconfigPaths } from '../../../src/kube/kubeconfig-paths.ts';
import { loadKubeconfig } from '../../../src/kube/kubeconfig.ts';
import { tool } from '../../../scripts/paths.js';
import { certificate, newFolder, write } from '../../unit/kube/support.js';

const NAMES = ['a', 'arn:aws:eks:eu-west-1:1:cluster/b', 'zoë'];
const name = fc.constantFrom(...NAMES);
const word = fc.constantFrom('x', 'no', '007', '2024-01-01', 'a: b', '#é');
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const merged = (...parts) => fc.tuple(...parts).map((values) => Object.assign({}, ...values));
const named = (key, entry) =>
  fc.option(fc.uniqueArray(fc.record({ name, [key]: entry }), { selector: (item) => item.name, minLength: 1 }));

function kubeconfigs() {
  const { cert, key } = certificate('server');
  const origin = fc.constant({ extensions: [{ name: 'origin', extension: { folder: 'FOLDER' } }] });
  const cluster = merged(
    origin,
    fc.record({ server: fc.nat(9).map((index) => `https://api-${index}.invalid/k8s`) }),
    fc.constantFrom(
      {},
      { 'certificate-authority': 'ca.pem' },
      { 'certificate-authority-data': btoa(cert) },
      { 'insecure-skip-tls-verify': true },
    ),
    some({
      'tls-server-name': word,
      'proxy-url': fc.constant('socks5://proxy.invalid'),
      'disable-compression': fc.boolean(),
    }),
  );
  const exec = merged(
    fc.record({
      command: fc.constantFrom('aws', './bin/login', '/bin/login'),
      apiVersion: fc.constant('client.authentication.k8s.io/v1beta1'),
    }),
    some({
      args: fc.option(fc.array(word)),
      env: fc.option(fc.array(fc.record({ name: word, value: word }))),
      provideClusterInfo: fc.boolean(),
    }),
  );
  const user = merged(
    origin,
    fc.oneof(
      some({ token: word, tokenFile: fc.constant('../token') }),
      fc.record({ username: word, password: word }),
      fc.constant({ 'client-certificate': './ca.pem', 'client-key-data': btoa(key) }),
      fc.record({ exec }),
    ),
    fc.option(merged(fc.record({ as: word }), some({ 'as-uid': word, 'as-groups': fc.array(word) })), { freq: 2 }),
  );
  const context = merged(fc.record({ cluster: name }), some({ user: name, namespace: word }));
  const content = fc.record({
    clusters: named('cluster', cluster),
    users: named('user', user),
    contexts: named('context', context),
    'current-context': fc.constantFrom('', null, ...NAMES),
  });
  const yaml = (value) => stringify(value, { version: '1.1' });
  const forms = [yaml, yaml, JSON.stringify, (value) => `\ufeff${yaml(value).replaceAll('\n', '\r\n')}`, () => ''];
  const file = fc.tuple(content, fc.constantFrom(...forms)).map(([value, form]) => form(value));
  return fc.array(file, { minLength: 1, maxLength: 3 });
}

/** What kubectl's merged view says of a context. The view keeps paths relative, so entries carry their folder in an extension. */
function expected(view, { context }) {
  const find = (section) => view[`${section}s`]?.find((entry) => entry.name === context[section])?.[section];
  const [cluster, user = context.user ? undefined : {}] = [find('cluster'), find('user')];
  if (!cluster || !user) return 'broken';
  const resolve = (section, file) => file && path.resolve(find(section).extensions[0].extension.folder, file);
  const pem = (entry, key) => entry[`${key}-data`] && atob(entry[`${key}-data`]);
  const { exec } = user;
  const caFile = resolve('cluster', cluster['certificate-authority']);
  return [
    [
      context.namespace,
      cluster.server,
      caFile ? fs.readFileSync(caFile, 'utf8') : pem(cluster, 'certificate-authority'),
    ],
    [
      cluster['tls-server-name'],
      cluster['proxy-url'],
      !!cluster['insecure-skip-tls-verify'],
      !!cluster['disable-compression'],
    ],
    [user.token, resolve('user', user.tokenFile), user.username, user.password],
    [resolve('user', user['client-certificate']), pem(user, 'client-key')],
    [user.as, user['as-uid'], user['as-groups']],
    exec && [
      exec.command.includes('/') ? resolve('user', exec.command) : exec.command,
      exec.args ?? [],
      Object.fromEntries((exec.env ?? []).map((variable) => [variable.name, variable.value])),
      exec.provideClusterInfo,
    ],
  ];
}

function actual({ error, namespace, server, cluster, user, impersonation }) {
  if (error) return 'broken';
  const header = (key) => impersonation[`impersonate-${key}`]?.map((value) => Buffer.from(value, 'latin1').toString());
  const { plugin } = user;
  return [
    [namespace, server, cluster.ca],
    [cluster.tlsServerName, cluster.proxyUrl, cluster.insecure, cluster.disableCompression],
    [user.token, user.tokenFile, user.basic?.username, user.basic?.password],
    [user.certificate?.cert.file, user.certificate?.key.text],
    [header('user')?.[0], header('uid')?.[0], header('group')],
    plugin && [plugin.command, plugin.args, plugin.env, plugin.provideClusterInfo],
  ];
}

describe('kubeconfigs, against kubectl config view', () => {
  it('reads and merges the same', async () => {
    let usable = 0;
    for (const texts of fc.sample(kubeconfigs(), { seed: 11, numRuns: 40, unbiased: true })) {
      const files = texts.map((text) => {
        const folder = newFolder();
        return write(text.replaceAll('FOLDER', folder), 'config', folder);
      });
      files.forEach((file) => write(`${file}\n${certificate('server').cert}`, 'ca.pem', path.dirname(file)));
      const env = { KUBECONFIG: [path.join(newFolder(), 'absent'), ...files, '', files[0]].join(path.delimiter) };
      const { stdout } = await promisify(execFile)(
        tool('kubernetes', 'kubectl'),
        ['config', 'view', '--raw', '-o', 'json'],
        { env },
      );
      const view = JSON.parse(stdout);
      const loaded = await loadKubeconfig(kubeconfigPaths(undefined, env));
      assert.deepEqual(loaded.problems, []);
      assert.equal(loaded.currentContext ?? '', view['current-context']);
      assert.deepEqual([...loaded.contexts.keys()].sort(), (view.contexts ?? []).map((entry) => entry.name).sort());
      for (const entry of view.contexts ?? []) {
        const context = loaded.contexts.get(entry.name);
        assert.deepEqual(actual(context), expected(view, entry), `${context.error}\n${texts.join('\n---\n')}`);
        if (!context.error) usable++;
      }
    }
    assert.ok(usable > 30, `only ${usable} usable contexts were compared`);
  });
});
