import assert from 'node:assert/strict';
import { chooseProxy } from '../../../src/kube/net/proxy.ts';

const choose = (server, env, editor = {}, proxyUrl) => chooseProxy(new URL(server), proxyUrl, editor, env)?.host;

describe('choosing a proxy', () => {
  it('prefers the kubeconfig, then the environment, then the editor', () => {
    const [env, editor] = [{ https_proxy: 'env:1', HTTP_PROXY: 'plain:1' }, { url: 'http://editor:1' }];
    assert.equal(choose('https://localhost', { ...env, NO_PROXY: '*' }, editor, 'socks5://own:1'), 'own:1');
    assert.equal(choose('https://api', env, editor), 'env:1');
    assert.equal(choose('http://api', env, editor), 'plain:1');
    assert.equal(choose('https://api', {}, editor), 'editor:1');
    assert.equal(choose('https://a.corp', {}, { ...editor, noProxy: ['*.corp'] }), undefined);
    assert.throws(() => choose('https://api', { HTTPS_PROXY: 'ftp://u:secret@x' }), /^(?!.*secret).*not an http/);
  });

  const rules = [
    ['', ['localhost', '127.0.0.2', '[::1]'], ['api', '10.0.0.1']],
    ['*', ['api', '10.0.0.1'], []],
    ['x, Corp.com', ['corp.com', 'a.corp.com'], ['acorp.com']],
    ['.corp.com', ['a.corp.com'], ['corp.com']],
    ['corp.com:6443', ['corp.com:6443'], ['corp.com']],
    ['10.0.0.0/8,fd00::/8,1.2.3.4/99,1.2.3.4/', ['10.9.8.7', '[fd00::1]'], ['11.0.0.1', '1.2.3.4']],
    ['10.0.0.1:443,[fd00::1]:443', ['10.0.0.1', '[fd00::1]'], ['10.0.0.1:6443', '110.0.0.1']],
  ];
  for (const [NO_PROXY, direct, proxied] of rules) {
    it(`follows NO_PROXY="${NO_PROXY}"`, () => {
      const isProxied = (host) => choose(`https://${host}`, { HTTPS_PROXY: 'proxy:1', NO_PROXY }) !== undefined;
      assert.deepEqual([...direct, ...proxied].filter(isProxied), proxied);
    });
  }
});
