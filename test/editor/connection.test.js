// The extension host replaces the agent of http.request for all hosts but localhost and 127.0.0.1.
import assert from 'node:assert/strict';
import path from 'node:path';
import { pod } from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, startEditor, until } from '../rig/index.js';
import { startConnectProxy } from '../rig/network/proxies.js';
import { write } from '../unit/kube/support.js';

describe('connecting from the extension host, with a client certificate', () => {
  let cluster, editor, proxy, namespace;
  const hosts = { direct: '127.0.0.2', 'proxy-url': 'own.invalid', 'http.proxy': 'editor.invalid' };

  before(async () => {
    [cluster, proxy] = await Promise.all([sharedCluster(), startConnectProxy()]);
    namespace = await cluster.newNamespace('connection');
    await cluster.apply(pod({ name: 'web', namespace }));
    const pki = (name) => path.join(cluster.dir, 'pki', name);
    const proxyUrl = `http://127.0.0.1:${proxy.port}`;
    const kubeconfig = write({
      clusters: Object.entries(hosts).map(([name, host]) => ({
        name,
        cluster: {
          server: `https://${host}:${cluster.port}`,
          'certificate-authority': pki('ca.crt'),
          'tls-server-name': name === 'direct' ? undefined : 'localhost',
          'proxy-url': name === 'proxy-url' ? proxyUrl : undefined,
        },
      })),
      users: [{ name: 'admin', user: { 'client-certificate': pki('admin.crt'), 'client-key': pki('admin.key') } }],
      contexts: Object.keys(hosts).map((name) => ({ name, context: { cluster: name, user: 'admin' } })),
    });
    const env = { HTTPS_PROXY: '', https_proxy: '', NO_PROXY: '', no_proxy: '' };
    editor = await startEditor({
      kubeconfig,
      env,
      settings: { 'http.proxy': proxyUrl, 'http.proxySupport': 'override' },
    });
  });

  after(async () => {
    await editor?.close();
    proxy?.close();
    if (namespace) await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  for (const [context, host] of Object.entries(hosts)) {
    const tunnels = () => proxy.targets.filter((target) => target === `${host}:${cluster.port}`).length;
    const isProxied = context !== 'direct';

    it(`lists and watches: ${context}`, async () => {
      await editor.execute('syncsleuth.connect', { context });
      const { contexts } = await editor.execute('syncsleuth.findings');
      const { state, error, unreadable } = contexts.find(({ name }) => name === context);
      assert.deepEqual({ state, unreadable }, { state: 'live', unreadable: [] }, error);
      assert.equal(tunnels() > 0, isProxied);
    });

    it(`opens a WebSocket: ${context}`, async function () {
      needsNodes(this);
      const before = tunnels();
      const target = { context, kind: 'Pod', namespace, name: 'web' };
      const run = { ...target, command: ['hostname'], pods: 'any', confirmed: true };
      const result = await until('a run', async () => (await editor.execute('syncsleuth.runOnPods', run)).results[0]);
      assert.equal(result.output.trim(), 'web');
      assert.equal(tunnels() > before, isProxied);
    });
  }
});
