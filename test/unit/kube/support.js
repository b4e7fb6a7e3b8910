import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createClient } from '../../../src/kube/client.ts';
import { loadKubeconfig } from '../../../src/kube/kubeconfig.ts';
import { startFront } from '../../rig/network/front.js';

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'syncsleuth-kube-'));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export const newFolder = () => fs.mkdtempSync(path.join(scratch, 'case-'));

export function write(content, name = 'config', folder = newFolder()) {
  const file = path.join(folder, name);
  fs.writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

const certificates = new Map();

/** Self-signed, for 127.0.0.1 and api.invalid. */
export function certificate(name) {
  if (!certificates.has(name)) {
    const [certFile, keyFile] = ['crt', 'key'].map((extension) => path.join(scratch, `${name}.${extension}`));
    const options = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1,DNS:api.invalid`;
    execFileSync('openssl', [...options.split(' '), '-out', certFile, '-keyout', keyFile], { stdio: 'ignore' });
    certificates.set(name, { cert: fs.readFileSync(certFile, 'utf8'), key: fs.readFileSync(keyFile, 'utf8') });
  }
  return certificates.get(name);
}

export const kubeconfigOf = (cluster, user = {}, name = 'test') => ({
  clusters: [{ name: 'c', cluster }],
  users: [{ name: 'u', user }],
  contexts: [{ name, context: { cluster: 'c', user: 'u' } }],
});

export const contextOf = async (cluster, user, name = 'test') =>
  (await loadKubeconfig([write(kubeconfigOf(cluster, user, name))])).contexts.get(name);

export const PODS = { group: '', version: 'v1', kind: 'Pod', plural: 'pods', namespaced: true, verbs: [] };
export const QUICK = { firstBackoffMs: 4, maxBackoffMs: 40, retryAfterUnitMs: 5, shortWatchMs: 0, graceMs: 60_000 };

/** Call it in a `describe`. What its helpers open is closed after each test. */
export function useClients() {
  const opened = [];
  afterEach(() => opened.splice(0).forEach((thing) => thing.close()));
  const closeLater = (thing) => (opened.push(thing), thing);

  /** The client also has `logged` and `signIns`. */
  function open(config, { timing, proxy = {} } = {}) {
    const [logged, signIns] = [[], []];
    const note = (message) => logged.push(message) > 100 && logged.shift();
    const log = { debug: note, info: note, warn: note, error: note };
    const host = { log, proxy: () => proxy, onSignIn: (run) => signIns.push(run) };
    return closeLater(Object.assign(createClient(config, host, { ...QUICK, ...timing }), { logged, signIns }));
  }

  return {
    closeLater,
    open,
    serve: async (handle, options) => closeLater(await startFront({ ...certificate('server'), ...options }, handle)),
    async connect(front, { cluster, user, name, ...options } = {}) {
      const trust = { 'certificate-authority-data': btoa(front.ca ?? certificate('server').cert) };
      return open(await contextOf({ server: front.url, ...trust, ...cluster }, user, name), options);
    },
  };
}

/** Watches into a map by name, as the layer above does. */
export function mirror(client, options) {
  const stop = new AbortController();
  const state = { objects: new Map(), lists: 0, troubles: [], trouble: undefined, stop: () => stop.abort() };
  let unseen = new Set();
  client.watch({
    type: PODS,
    signal: stop.signal,
    onListStart: () => (unseen = new Set(state.objects.keys())),
    onObjects(objects) {
      for (const object of objects) {
        state.objects.set(object.metadata.name, object);
        unseen.delete(object.metadata.name);
      }
    },
    onDeleted: (object) => state.objects.delete(object.metadata.name),
    onListEnd() {
      unseen.forEach((name) => state.objects.delete(name));
      state.lists++;
    },
    onTrouble: (error) => state.troubles.push((state.trouble = error)),
    ...options,
  });
  return state;
}
