import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { Mutes } from '../../../src/fleet/mutes.ts';
import { NEWS_TIMING, watchForNews } from '../../../src/fleet/news.ts';
import { drain, shallowReactive, shallowRef } from '../../../src/model/reactive.ts';
import { fakeStorage } from '../../support/connect.js';

describe('news of failures', () => {
  let findings, state, isLoaded, told, mutes, watcher;
  const fail = (id, name = id) =>
    findings.set(id, { id, cause: { context: 'test', group: 'apps', kind: 'Deployment', name } });
  const after = (ms = NEWS_TIMING.quietMs) => {
    drain();
    mock.timers.tick(ms);
    return told.splice(0);
  };

  beforeEach(() => {
    mock.timers.enable({ apis: ['setTimeout', 'Date'] });
    [findings, state, isLoaded, told] = [shallowReactive(new Map()), shallowRef('live'), shallowRef(false), []];
    mutes = new Mutes(fakeStorage());
    const cluster = {
      name: 'test',
      status: () => ({ state: state.value }),
      isLoaded: () => isLoaded.value,
      isFetching: () => false,
    };
    const diagnosis = { ids: () => [...findings.keys()], get: (id) => findings.get(id), severityOf: () => undefined };
    const tell = (what) => (some) => told.push(`${what} ${some.map(({ id }) => id)}`);
    watcher = watchForNews(
      { fleet: { all: () => [cluster] }, diagnosis, mutes },
      { onFailures: tell('failed'), onRecoveries: tell('recovered') },
    );
    fail('old');
    after();
    isLoaded.value = true;
  });

  afterEach(() => {
    watcher.dispose();
    mock.timers.reset();
  });

  it('keeps quiet about what was there at connection, until it recovers', () => {
    assert.deepEqual(after(), []);
    findings.clear();
    assert.deepEqual(after(), ['recovered old']);
  });

  it('tells a burst once', () => {
    after();
    fail('a');
    assert.deepEqual(after(NEWS_TIMING.quietMs - 1), []);
    fail('b');
    assert.deepEqual(after(), ['failed a,b']);
    assert.deepEqual(after(), []);
  });

  it('does not wait for ever for quiet', () => {
    after();
    const heard = [];
    for (let second = 0; second * 1000 <= NEWS_TIMING.longestWaitMs; second++) {
      fail(`f${second}`);
      heard.push(...after(1000));
    }
    assert.equal(heard.length, 1);
  });

  it('takes a better account of the same trouble for no news', () => {
    after();
    findings.clear();
    fail('better', 'old');
    assert.deepEqual(after(), []);
  });

  it('ends a mute on recovery, and not because the data is stale', () => {
    after();
    mutes.add(findings.get('old'));
    state.value = 'stale';
    findings.clear();
    assert.deepEqual([after(), mutes.has('old')], [[], true]);
    state.value = 'live';
    assert.deepEqual([after(), mutes.has('old')], [['recovered old'], false]);
  });
});
