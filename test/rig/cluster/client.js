// A small administrator's client that shares no code with the extension, so that tests can trust it.
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { until } from '../until.js';

const DISCOVERY = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const DISCOVERY_TIMEOUT_MS = 20_000;

/** Accepts a manifest or a plain `{ group?, kind, namespace?, name }`. */
function identify(ref) {
  const { namespace, name } = ref.metadata ?? ref;
  return { apiVersion: ref.apiVersion, group: ref.group, kind: ref.kind, namespace, name };
}

function resourcesOf(discovery) {
  return discovery.items.flatMap(({ metadata: { name: group = '' }, versions }) =>
    versions.flatMap(({ version, resources = [] }) =>
      resources.map((resource) => ({
        group,
        apiVersion: group ? `${group}/${version}` : version,
        kind: resource.responseKind?.kind,
        plural: resource.resource,
        namespaced: resource.scope === 'Namespaced',
        hasStatus: resource.subresources?.some(({ subresource }) => subresource === 'status'),
      })),
    ),
  );
}

function undefinedIfAbsent(error) {
  if (error.status !== 404) throw error;
}

export function createClient(server, pkiDir) {
  const [ca, cert, key] = ['ca.crt', 'admin.crt', 'admin.key'].map((file) => fs.readFileSync(path.join(pkiDir, file)));
  const agent = new https.Agent({ ca, cert, key, keepAlive: true, maxSockets: 16 });
  let resources = [];

  async function request(method, url, body, headers) {
    const payload = body === undefined ? '' : JSON.stringify(body);
    headers = { 'content-type': 'application/json', 'content-length': Buffer.byteLength(payload), ...headers };
    const response = await new Promise((resolve, reject) => {
      https
        .request(server + url, { method, agent, headers }, resolve)
        .on('error', reject)
        .end(payload);
    });
    const content = await text(response);
    const answer = response.headers['content-type']?.startsWith('application/json') ? JSON.parse(content) : content;
    if (response.statusCode < 300) return answer;
    const message = `${method} ${url}: ${response.statusCode} ${answer.message ?? content}`;
    throw Object.assign(new Error(message), { status: response.statusCode });
  }

  async function locate(ref) {
    const { apiVersion, group, kind, namespace, name } = identify(ref);
    const matches = (it) =>
      it.kind === kind && (apiVersion ?? it.apiVersion) === it.apiVersion && (group ?? it.group) === it.group;
    const discover = async () => {
      const lists = await Promise.all(
        ['/api', '/apis'].map((url) => request('GET', url, undefined, { accept: DISCOVERY })),
      );
      resources = lists.flatMap(resourcesOf);
      return resources.find(matches);
    };
    const resource = resources.find(matches) ?? (await until(`the kind ${kind}`, discover, DISCOVERY_TIMEOUT_MS));
    const scope = resource.namespaced && (namespace ?? (name && 'default'));
    const parts = [
      resource.group ? 'apis' : 'api',
      resource.apiVersion,
      scope && `namespaces/${scope}`,
      resource.plural,
      name,
    ];
    return { ...resource, url: `/${parts.filter(Boolean).join('/')}` };
  }

  const sendPatch = (url, type, body) => request('PATCH', url, body, { 'content-type': `application/${type}` });

  async function get(ref) {
    return request('GET', (await locate(ref)).url).catch(undefinedIfAbsent);
  }

  async function list(kind, { group, namespace, ...query } = {}) {
    const { url, apiVersion } = await locate({ kind, group, namespace });
    const { items } = await request('GET', `${url}?${new URLSearchParams(query)}`);
    return items.map((item) => ({ apiVersion, kind, ...item }));
  }

  async function patch(ref, change) {
    return sendPatch((await locate(ref)).url, Array.isArray(change) ? 'json-patch+json' : 'merge-patch+json', change);
  }

  async function setStatus(ref, status) {
    const { url, hasStatus } = await locate(ref);
    const value = typeof status === 'function' ? status(await get(ref)) : status;
    const target = `${url}${hasStatus ? '/status' : ''}?fieldValidation=Strict`;
    return sendPatch(target, 'json-patch+json', [{ op: 'add', path: '/status', value }]);
  }

  async function applyOne({ status, ...object }) {
    const { url } = await locate(object);
    const applied = await sendPatch(`${url}?fieldManager=test-rig&force=true`, 'apply-patch+yaml', object);
    return status ? setStatus(object, status) : applied;
  }

  async function apply(...objects) {
    const applied = [];
    for (const object of objects.flat()) applied.push(await applyOne(object));
    return applied;
  }

  async function remove(ref, options) {
    const { url } = await locate(ref);
    await request('DELETE', url, { propagationPolicy: 'Background', ...options }).catch(undefinedIfAbsent);
  }

  return { api: { request, apply, get, list, patch, setStatus, delete: remove }, disconnect: () => agent.destroy() };
}
