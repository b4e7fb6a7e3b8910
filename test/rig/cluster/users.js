import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'yaml';
import { uniqueName } from '../fixtures/objects.js';
import { until } from '../until.js';

const RBAC = 'rbac.authorization.k8s.io';

/** Binds a role to a subject, in one namespace or, with none, in all. */
export function binding(name, role, subject, namespace) {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name, namespace },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [subject],
  };
}

/** The authorizer learns of a new role a moment after it is stored. */
async function isAllowed(cluster, user, { verbs, apiGroups, resources, resourceNames }, namespace) {
  const [resource, subresource] = resources[0].split('/');
  const resourceAttributes = {
    namespace,
    verb: verbs[0],
    group: apiGroups[0],
    resource,
    subresource,
    name: resourceNames?.[0],
  };
  const review = await cluster.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
    spec: { user, resourceAttributes },
  });
  return review.status.allowed;
}

export async function userWith(cluster, rules, namespace) {
  const name = uniqueName('user');
  const account = { kind: 'ServiceAccount', namespace: 'default', name };
  await cluster.apply(
    { apiVersion: 'v1', kind: account.kind, metadata: { namespace: account.namespace, name } },
    { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name }, rules },
    binding(name, name, account, namespace),
  );
  const { status } = await cluster.request('POST', `/api/v1/namespaces/default/serviceaccounts/${name}/token`, {
    spec: { expirationSeconds: 86_400 },
  });
  const rule = rules.find(({ resources }) => resources);
  const user = `system:serviceaccount:default:${name}`;
  if (rule) await until(`the role of ${name}`, () => isAllowed(cluster, user, rule, namespace));

  const config = parse(fs.readFileSync(path.join(cluster.dir, 'pki', 'admin.kubeconfig'), 'utf8'));
  config.users = [{ name, user: { token: status.token } }];
  config.contexts[0].context = { cluster: 'test', user: name, namespace };
  const file = path.join(cluster.dir, `${name}.kubeconfig`);
  fs.writeFileSync(file, stringify(config));
  return file;
}
