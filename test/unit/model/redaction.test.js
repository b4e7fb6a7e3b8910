import assert from 'node:assert/strict';
import fc from 'fast-check';
import { MASK } from '../../../src/model/mask.ts';
import { Model } from '../../../src/model/model.ts';
import { LOG_LEFT_OUT, redactFinding } from '../../../src/model/redaction/findings.ts';
import { Redactor } from '../../../src/model/redaction/redactor.ts';
import { refOf } from '../../../src/model/resource.ts';
import { trim } from '../../../src/model/trim.ts';

/** Tokens are put together here, so that no scanner takes this file for a leak. */
const token = (prefix, length) => prefix + 'A1b2C3d4E5'.repeat(9).slice(0, length);

describe('redaction by shape', () => {
  const redact = (text) => new Redactor().redact(text);

  for (const [before, secret, after = ''] of [
    ['clone https://', 'bot:hunter2', '@git.example/shop.git failed'],
    ['https://', 'tokenonly', '@git.example/shop.git'],
    ['postgres://', 'app:p@ss/w0rd', '@db:5432/shop'],
    ['redis://', ':hunter2', '@cache'],
    ['dial app:', 'hunter2', '@tcp(db:3306)/shop'],
    ['GET https://charts.example/index.yaml?private_token=', 'abc', '&ref=main'],
    ['https://blob.example/a?sv=1&sig=', 'abc%2Fdef'],
    ['https://s3.example/a?X-Amz-Signature=', '0a1b2c'],
    ['host=db password=', 'swordfish', ' sslmode=disable'],
    ['{"apiKey":"', 'two words', '"}'],
    ['{\\"password\\":\\"', 'swordfish', '\\"}'],
    ['Env:[]core.EnvVar{core.EnvVar{Name:"MODE", Value:"', 'a \\"b\\" c', '", ValueFrom:nil}}'],
    ['patch {"env":[{"name":"MODE","value":"', 'abc', '"},{"name":"EMPTY","value":""}]}'],
    ['"{\\"name\\":\\"MODE\\",\\"value\\":\\"', 'abc', '\\"}"'],
    ['error when applying patch: {"data":{', '"a":"YQ==","b":"}"', '},"kind":"Secret"}'],
    ['Receiver initialized for path: /hook/', '0a'.repeat(32)],
    ['client_secret: ', 'hunter2'],
    ['run --db-password ', 'swordfish', ' --verbose'],
    ['sent Bearer ', 'abc123def456'],
    ['Authorization: Basic ', 'Ym90Omh1bnRlcjI='],
    ['POST https://hooks.slack.com/services/', 'T0/B0/abc'],
    ['bad ', token('ghp_', 36), '.'],
    ['bad ', token('glpat-', 20)],
    ['bad ', token('sk-', 40)],
    ['bad ', token('xoxb-1', 30)],
    ['bad ', token('AKIA', 16).toUpperCase()],
    ['bad ', [token('eyJ', 20), token('eyJ', 30), token('', 20)].join('.'), ' given'],
    ['key ', ['BEGIN', 'END'].map((word) => `-----${word} RSA PRIVATE KEY-----`).join('\nabc\n'), ' is bad'],
  ]) {
    it(`strikes what follows ${JSON.stringify(before)} (${secret.slice(0, 4)})`, () => {
      assert.equal(redact(before + secret + after), before + MASK + after);
      assert.equal(redact(before + MASK + after), before + MASK + after);
    });
  }

  for (const text of [
    'ssh://git@git.example/shop.git and git@git.example:shop/web.git',
    'oci://registry.example:5000/shop@sha256:0a1b and shop:2.1@sha256:0a1b at main@sha1:3f2a91c',
    'failed to fetch anonymous token: unexpected status: 401 Unauthorized',
    'failed to fetch oauth token: Post "https://auth.example/token?scope=repository%3Ashop%3Apull"',
    'could not get secret: shop/db-1, secretName=db-1',
    'secret "db" not found; couldn\'t find key password in Secret shop/db',
    'Basic authentication failed; Bearer realm="https://auth.example"',
    'pod sk-frontend-service-7d9f8c6b5d-x2x4z',
  ]) {
    it(`leaves ${text}`, () => assert.equal(redact(text), text));
  }
});

describe('redactFinding', () => {
  /** Redacts a finding on a Deployment with this container, which a HelmRelease with these values deploys. */
  function redacted(text, { env = {}, values, evidence, includeLogs, ...container }) {
    const model = new Model();
    const containers = [
      {
        name: 'web',
        image: 'registry.example/team-7/storefront:2.1-a1b2c3d',
        env: Object.entries(env).map(([name, value]) => ({ name, value })),
        ...container,
      },
    ];
    const labels = { 'helm.toolkit.fluxcd.io/name': 'shop', 'helm.toolkit.fluxcd.io/namespace': 'shop-eu1' };
    const [cause] = [
      ['apps/v1', 'Deployment', { name: 'web-api', labels }, { template: { spec: { containers } } }],
      ['helm.toolkit.fluxcd.io/v2', 'HelmRelease', { name: 'shop' }, { values }],
    ].map(([apiVersion, kind, metadata, spec]) => {
      const resource = trim({ apiVersion, kind, metadata: { namespace: 'shop-eu1', ...metadata }, spec }, 'test');
      model.put(resource);
      return refOf(resource);
    });
    const finding = {
      title: text,
      cause,
      chain: [cause],
      affects: [],
      evidence: [{ from: cause, text, whole: text, ...evidence }],
      nextSteps: [text],
      field: { type: 'build', message: text },
      remedies: [{ title: text }],
    };
    return redactFinding(model, finding, { includeLogs });
  }

  for (const [place, secret, manifest] of [
    ['an env value', 'hunter2', { env: { ANYTHING: 'hunter2' } }],
    ['a long word', 'swordfish', { env: { ANYTHING: 'swordfish' } }],
    ['a short word under a secret name', 'tiger', { env: { DB_PASS: 'tiger' } }],
    ['a passphrase', 'correct horse battery', { env: { ANYTHING: 'correct horse battery' } }],
    ['the password of a URL', 'tiger', { env: { DB: 'postgres://app:tiger@db/shop' } }],
    ['a line of a file', 'hunter2', { env: { CONFIG: 'port: 80\nlogin: "hunter2" # ours\n' } }],
    ['a flag', 'hunter2', { args: ['--login=hunter2'] }],
    ['the argument after a flag', 'tiger', { args: ['--password', 'tiger'] }],
    ['a script', 'tiger', { command: ['sh', '-c', 'PGPASSWORD=tiger psql'] }],
    ['a probe', 'hunter2', { livenessProbe: { httpGet: { httpHeaders: [{ name: 'X-Id', value: 'hunter2' }] } } }],
    ['a Helm value', 'hunter2', { values: { db: { logins: ['hunter2'] } } }],
    ['a numeric Helm value', '4711', { values: { pin: 4711 } }],
  ]) {
    it(`strikes ${place} from every text`, () => {
      const finding = redacted(`refused "${secret}" here`, manifest);
      assert.equal(finding.title, `refused "${MASK}" here`);
      assert.ok(!JSON.stringify(finding).includes(secret));
    });
  }

  it('strikes a value that is encoded, or cut short', () => {
    const secret = 'p@ss "w0rd" of ours';
    const forms = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), `${secret.slice(0, 10)}…`];
    const { title } = redacted([...forms, btoa(secret)].join(' '), { env: { ANYTHING: secret } });
    assert.equal(title, `${MASK} ${MASK} ${MASK}… ${MASK}==`);
  });

  it('strikes from a title what only the whole message shows to be a credential', () => {
    const evidence = { whole: 'clone https://bot:hunter2hunter2@git.example: bad password: tiger77' };
    assert.equal(redacted('tiger77 at https://bot:hunter2…', { evidence }).title, `${MASK} at https://${MASK}…`);
  });

  it('strikes any password, whatever stands around it', () => {
    const passwords = fc.string({ minLength: 8, unit: 'grapheme' }).map((text) => `p4${text}w`);
    fc.assert(
      fc.property(passwords, fc.string(), fc.string(), (password, before, after) => {
        const { title } = redacted(before + password + after, { env: { PASSWORD: password } });
        assert.ok(!title.includes(password));
      }),
      { seed: 7, numRuns: 200 },
    );
  });

  it('leaves names, images and ordinary words that a value coincides with', () => {
    const text =
      "error: production Deployment shop-eu1/web-api can't pull registry.example/team-7/storefront:2.1-a1b2c3d: not found. " +
      'secret "shop-db-1" not found, secret "tls-2" not found, exec: "/bin/serve-2x": /etc/app.yaml, port 8080, limit 512Mi, missing DATABASE_URL';
    const words = ['error', 'production', 'shop-eu1', 'web-api', '2.1-a1b2c3d', 'not found', 'tls-2', '8080', '512Mi'];
    const finding = redacted(text, {
      env: Object.fromEntries(words.map((word, index) => [`VALUE_${index}`, word])),
      values: { from: 'team-7/storefront', existingSecret: 'shop-db-1', config: '/etc/app.yaml' },
      command: ['/bin/serve-2x', '-c', 'echo missing DATABASE_URL'],
    });
    assert.equal(finding.title, text);
  });

  it('gives a log only when asked, and then redacted', () => {
    const manifest = { env: { ANYTHING: 'hunter2' }, evidence: { isLog: true, text: 'hunter2 refused' } };
    const [{ text, whole }] = redacted('crashes', manifest).evidence;
    assert.deepEqual([text, whole], [LOG_LEFT_OUT, undefined]);
    assert.equal(redacted('crashes', { ...manifest, includeLogs: true }).evidence[0].text, `${MASK} refused`);
  });
});
