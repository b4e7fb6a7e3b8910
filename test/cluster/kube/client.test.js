import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { resourcePath } from '../../../src/kube/api.ts';
import { ApiError } from '../../../src/kube/errors.ts';
import { loadKubeconfig } from '../../../src/kube/kubeconfig.ts';
import { startCluster, until } from '../../rig/index.js';
import { kustomization, namespace } from '../../rig/fixtures/index.js';
import { contextOf, mirror, useClients } from '../../unit/kube/support.js';

describe('the client on a real API server', () => {
  const { open } = useClients();
  let cluster;
  const as = async (context, file = cluster.kubeconfig, options) =>
    open((await loadKubeconfig([file])).contexts.get(context), options);
  const typeOf = async (client, kind) => (await client.discover()).types.find((type) => type.kind === kind);

  // Its own, because a broken aggregated API and a restart would disturb other tests.
  before(async () => {
    cluster = await startCluster({ controllers: false, crds: ['Kustomization'] });
    await cluster.apply(namespace('shop'), kustomization({ name: 'apps', namespace: 'shop' }));
  });
  after(() => cluster?.stop());

  it('signs in with certificate files on 127.0.0.2, and impersonates', async () => {
    const pki = (name) => path.join(cluster.dir, 'pki', name);
    const who = {
      username: 'zoë',
      uid: '7',
      groups: ['a', 'b', 'system:authenticated'],
      extra: { 'acme.com/team': ['x', 'y'] },
    };
    const config = await contextOf(
      { server: `https://127.0.0.2:${cluster.port}`, 'certificate-authority': pki('ca.crt') },
      {
        'client-certificate': pki('admin.crt'),
        'client-key': pki('admin.key'),
        as: who.username,
        'as-uid': who.uid,
        'as-groups': ['a', 'b'],
        'as-user-extra': who.extra,
      },
    );
    const review = await open(config).request({
      method: 'POST',
      path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      body: {},
    });
    assert.deepEqual(review.status.userInfo, who);
  });

  it("trusts a server's own certificate as the authority, as kubectl does", async () => {
    const own = fs.readFileSync(path.join(cluster.dir, 'pki', 'apiserver.crt'), 'base64');
    const client = open(
      await contextOf({ server: cluster.server, 'certificate-authority-data': own }, { token: 'wrong' }),
    );
    await assert.rejects(client.request({ path: '/api' }), /Context "test" refused the credentials/);
  });

  it('names the missing verb and resource', async () => {
    const client = await as('test-nobody');
    const exec = client.openSocket({ path: '/api/v1/namespaces/shop/pods/web/exec' }, ['v4.channel.k8s.io']);
    await assert.rejects(
      exec,
      (error) => error instanceof ApiError && /"get" and.*"create" on pods\/exec/.test(error.message),
    );
    const state = mirror(client);
    assert.match((await until('trouble', () => state.trouble)).message, /cannot list resource "pods"/);
  });

  it('watches a custom kind, whole or as metadata, with selectors', async () => {
    const client = await as('test');
    const type = await until('the kind', () => typeOf(client, 'Kustomization'));
    const whole = mirror(client, { type, namespace: 'shop' });
    const chosen = mirror(client, { type, metadataOnly: true, labelSelector: 'tier=web' });
    await until('both lists', () => whole.lists && chosen.lists);
    assert.equal(chosen.objects.size, 0);
    const body = { metadata: { labels: { tier: 'web' } } };
    const patched = await client.request({ method: 'PATCH', path: resourcePath(type, 'shop', 'apps'), body });
    await until('the change', () => chosen.objects.size && whole.objects.get('apps').metadata.labels?.tier);
    delete patched.metadata.managedFields;
    assert.deepEqual(whole.objects.get('apps'), patched);
    assert.deepEqual(chosen.objects.get('apps'), {
      apiVersion: patched.apiVersion,
      kind: type.kind,
      metadata: patched.metadata,
    });
  });

  it('is stale while the server is down, and current after its restart', async () => {
    const client = await as('test', cluster.kubeconfig, {
      timing: { firstBackoffMs: 500, maxBackoffMs: 2_000, graceMs: 100 },
    });
    const state = mirror(client, { type: await typeOf(client, 'Kustomization') });
    await until('the list', () => state.lists);
    await cluster.stopApiServer();
    await until('trouble', () => /ECONNREFUSED/.test(state.trouble?.message));
    await cluster.startApiServer();
    await cluster.apply(kustomization({ name: 'later', namespace: 'shop' }));
    await until('recovery', () => !state.trouble && state.objects.has('later'));
  });

  it('parks with a 404 when its CRD is removed', async () => {
    const client = await as('test');
    const type = await typeOf(client, 'Kustomization');
    const state = mirror(client, { type });
    await until('the list', () => state.lists);
    await cluster.request(
      'DELETE',
      `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${type.plural}.${type.group}`,
    );
    await until('a 404', () => state.trouble?.code === 404);
    assert.equal(state.objects.size, 0);
  });

  it('discovers all else beside a broken aggregated API', async () => {
    const spec = {
      group: 'broken.example.com',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service: { namespace: 'shop', name: 'absent' },
    };
    await cluster.request('POST', '/apis/apiregistration.k8s.io/v1/apiservices', {
      metadata: { name: `v1.${spec.group}` },
      spec,
    });
    const client = await as('test');
    await until('the broken group', async () => (await client.discover()).brokenGroups.includes(spec.group));
    const { verbs, ...deployments } = await typeOf(client, 'Deployment');
    assert.deepEqual(deployments, {
      group: 'apps',
      version: 'v1',
      kind: 'Deployment',
      plural: 'deployments',
      namespaced: true,
    });
    assert.ok(verbs.includes('watch'));
  });
});
