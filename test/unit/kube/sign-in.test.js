import assert from 'node:assert/strict';
import fs from 'node:fs';
import { SignInError } from '../../../src/kube/errors.ts';
import { answer } from '../../rig/network/front.js';
import { until } from '../../rig/until.js';
import { certificate, mirror, useClients, write } from './support.js';

const apiVersion = 'client.authentication.k8s.io/v1';
const path = '/whoami';
const printing = (status) => `printf %s '${JSON.stringify({ apiVersion, kind: 'ExecCredential', status })}'`;

/** A plugin whose shell script can be replaced between runs. */
function plugin(script, options) {
  const file = write(script, 'login.sh');
  const user = { exec: { apiVersion, command: '/bin/sh', args: [file], ...options } };
  return { user, file, becomes: (next) => fs.writeFileSync(file, next) };
}

describe('signing in', () => {
  const { serve, connect } = useClients();
  const { KUBERC } = process.env;
  let front, revoked;

  beforeEach(async () => {
    process.env.KUBERC = 'off';
    revoked = new Set();
    const whoami = ({ headers, socket, url }, response) => {
      const who = headers.authorization ?? socket.getPeerCertificate().subject?.CN;
      if (revoked.has(who) || url === '/kubelet') answer(response, 401);
      else if (url.includes('watch=')) response.writeHead(200).write('\n');
      else answer(response, 200, url === path ? who : { metadata: { resourceVersion: '1' }, items: [] });
    };
    front = await serve(whoami, { requestCert: true, rejectUnauthorized: false });
  });
  after(() => (KUBERC === undefined ? delete process.env.KUBERC : (process.env.KUBERC = KUBERC)));

  const askMany = (...clients) =>
    Promise.all([...clients, ...clients, ...clients].map((client) => client.request({ path })));

  it('runs a plugin once for all requests and contexts, until expiry or a 401', async () => {
    let now = Date.now();
    const login = plugin(printing({ token: 'one', expirationTimestamp: new Date(now + 9000).toISOString() }));
    const options = { user: login.user, timing: { now: () => now } };
    const clients = [await connect(front, options), await connect(front, { ...options, name: 'other' })];
    const expect = async (token, runs) => {
      assert.deepEqual(new Set(await askMany(...clients)), new Set([`Bearer ${token}`]));
      assert.equal(clients.flatMap((client) => client.signIns).length, runs);
    };
    await expect('one', 1);
    login.becomes(printing({ token: 'two' }));
    await expect('one', 1);
    now += 10_000;
    await expect('two', 2);
    login.becomes(printing({ token: 'three' }));
    revoked.add('Bearer two');
    await expect('three', 3);
  });

  it('does not keep running a plugin whose tokens are refused, or expired on arrival', async () => {
    revoked.add('Bearer bad');
    const client = await connect(
      front,
      plugin(printing({ token: 'bad', expirationTimestamp: '2001-01-01T00:00:00Z' })),
    );
    for (let count = 0; count < 4; count++) await assert.rejects(client.request({ path }), /refused the credentials/);
    assert.equal(client.signIns.length, 2);
    client.retryNow();
    await assert.rejects(client.request({ path }), { code: 401 });
    assert.equal(client.signIns.length, 3);
  });

  it('does not keep running a plugin for one path that refuses every token', async () => {
    const client = await connect(front, plugin(printing({ token: 'good' })));
    for (let count = 0; count < 3; count++) {
      await assert.rejects(client.request({ path: '/kubelet' }), { code: 401 });
      await client.request({ path });
    }
    assert.equal(client.signIns.length, 2);
  });

  it('marks a watch stale while it waits for a sign-in', async () => {
    let now = Date.now();
    const login = plugin(printing({ token: 'one', expirationTimestamp: new Date(now + 9000).toISOString() }));
    const responses = [];
    front.server.on('request', (request, response) => responses.push(response));
    const state = mirror(await connect(front, { ...login, timing: { now: () => now, reopenMs: 10 } }));
    const watch = await until('the watch', () => responses[1]);
    login.becomes('exec sleep 60');
    now += 10_000;
    watch.end();
    assert.match((await until('trouble', () => state.trouble)).message, /to sign in/);
  });

  it('runs nothing after a failure until asked, and then wakes every context', async () => {
    const login = plugin('echo "SSO session s3cret expired" >&2; exit 3');
    const clients = [await connect(front, login), await connect(front, { ...login, name: 'other' })];
    const watches = clients.map((client) => mirror(client));
    await until('trouble', () => watches.every(({ trouble }) => trouble instanceof SignInError));
    login.becomes(printing({ token: 'good' }));
    await assert.rejects(askMany(...clients), /ended with code 3: SSO session s3cret expired/);
    assert.equal(clients.flatMap((client) => client.signIns).length, 1);
    assert.doesNotMatch(clients.flatMap((client) => client.logged).join(), /s3cret/);
    clients[0].retryNow();
    await until('both to recover', () => watches.every(({ lists, trouble }) => lists === 1 && !trouble));
  });

  it('shows the prompt while the plugin waits, and ends the plugin on cancel', async () => {
    const client = await connect(front, plugin('echo "Enter code $$" >&2; exec sleep 60'));
    const asked = assert.rejects(client.request({ path }), /was cancelled/);
    const run = await until('a run', () => client.signIns[0]);
    const pid = Number(/Enter code (\d+)/.exec(await new Promise(run.onOutput))[1]);
    run.cancel();
    await Promise.all([asked, run.done]);
    await until('the plugin to end', () => (assert.throws(() => process.kill(pid, 0)), true));
  });

  it('gives up on an abandoned sign-in', async () => {
    const client = await connect(front, { ...plugin('exec sleep 60'), timing: { signInMs: 50 } });
    await assert.rejects(client.request({ path }), /did not finish/);
  });

  it('hands the plugin its environment and the cluster', async () => {
    const script = `printf '%s\\n%s' "$PROFILE" "$KUBERNETES_EXEC_INFO" >"$0.seen"; ${printing({ token: 't' })}`;
    const { user, file } = plugin(script, { env: [{ name: 'PROFILE', value: 'prod' }], provideClusterInfo: true });
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 7 } }];
    await (await connect(front, { user, cluster: { extensions } })).request({ path });
    const [profile, info] = fs.readFileSync(`${file}.seen`, 'utf8').split('\n');
    const cluster = {
      server: front.url,
      'certificate-authority-data': btoa(certificate('server').cert),
      config: { audience: 7 },
    };
    assert.equal(profile, 'prod');
    assert.deepEqual(JSON.parse(info), { kind: 'ExecCredential', apiVersion, spec: { cluster, interactive: false } });
  });

  const faults = [
    [
      /no-such-login was not found. brew install it\n.*PATH/,
      '',
      { command: 'no-such-login', installHint: 'brew install it' },
    ],
    [/^(?!.*s3cret).*other than an ExecCredential/, 'echo s3cret'],
    [/neither a token nor/, printing({})],
    [/only one of/, printing({ clientKeyData: 'k' })],
    [/but the kubeconfig says/, printing({ token: 't' }), { apiVersion: `${apiVersion}beta1` }],
    [/needs a terminal/, 'read answer', { interactiveMode: 'Always' }],
  ];
  for (const [message, script, options] of faults) {
    it(`says: ${message.source}`, async () => {
      await assert.rejects((await connect(front, plugin(script, options))).request({ path }), message);
    });
  }

  it("obeys the user's kuberc", async () => {
    const ask = async (credentialPluginPolicy, command) => {
      process.env.KUBERC = write({ credentialPluginPolicy, credentialPluginAllowlist: command && [{ command }] });
      return (await connect(front, plugin(printing({ token: 't' })))).request({ path });
    };
    await assert.rejects(ask('DenyAll'), /is DenyAll, and does not allow \/bin\/sh/);
    await assert.rejects(ask('Allowlist', 'aws'), /does not allow/);
    assert.equal(await ask('Allowlist', '/bin/sh'), 'Bearer t');
  });

  it('presents the certificate that a plugin issues, and the next one', async () => {
    const issuing = (name) =>
      printing({ clientCertificateData: certificate(name).cert, clientKeyData: certificate(name).key });
    const login = plugin(issuing('server'));
    const client = await connect(front, login);
    assert.equal(await client.request({ path }), 'server');
    login.becomes(issuing('other'));
    revoked.add('server');
    assert.deepEqual(await askMany(client), ['other', 'other', 'other']);
    await until('the old connection to close', () => front.relay.sockets.size === 1);
  });

  it('reads a token file again after a 401', async () => {
    const tokenFile = write('one\n');
    const client = await connect(front, { user: { tokenFile } });
    assert.equal(await client.request({ path }), 'Bearer one');
    fs.writeFileSync(tokenFile, '\ufefftwo\r\n');
    revoked.add('Bearer one');
    assert.equal(await client.request({ path }), 'Bearer two');
  });

  it('picks up rotated certificate files within a minute', async () => {
    let now = Date.now();
    const [certFile, keyFile] = [write(certificate('server').cert), write(certificate('server').key)];
    const user = { 'client-certificate': certFile, 'client-key': keyFile };
    const client = await connect(front, { user, timing: { now: () => now, sleepGapMs: Infinity } });
    assert.equal(await client.request({ path }), 'server');
    fs.writeFileSync(certFile, certificate('other').cert);
    fs.writeFileSync(keyFile, certificate('other').key);
    now += 60_000;
    assert.equal(await client.request({ path }), 'other');
  });

  it('sends a password, and an OIDC id-token while it is valid', async () => {
    const ask = async (user) => (await connect(front, { user })).request({ path });
    const jwt = (exp) => `h.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.s`;
    const oidc = (exp) => ({ 'auth-provider': { name: 'oidc', config: { 'id-token': jwt(exp) } } });
    assert.equal(await ask({ username: 'me', password: 'pw' }), `Basic ${btoa('me:pw')}`);
    assert.equal(await ask(oidc(9e9)), `Bearer ${jwt(9e9)}`);
    await assert.rejects(ask(oidc(1)), /Run any kubectl command/);
  });
});
