import assert from 'node:assert/strict';
import { podsOf } from '../../src/model/ownership.ts';
import { LogSession } from '../../src/operations/logs/session.ts';
import { readLogTail } from '../../src/operations/logs/tail.ts';
import { deployment, IMAGE, MISSING_IMAGE, pod, targetOf } from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../rig/index.js';
import { connect } from '../support/connect.js';

const COUNT = 'trap exit TERM; i=0; while :; do for n in 1 2 3 4 5; do echo "line $((i+=1))"; done; sleep 0.2; done';
const LONG = 'trap exit TERM; head -c 3000000 /dev/zero | tr "\\0" x; echo; echo after; sleep 9999 & wait';
const CRASH = 'echo "start $(cat /proc/sys/kernel/random/uuid)"; printf "no database"; exit 3';

describe('logs', () => {
  let rig, host, namespace, counter, crasher, long, web, unpulled;
  const sessions = [];
  const ref = (object) => ({ group: '', ...targetOf(object), context: 'test' });

  /** Returns a function that gives the lines so far. */
  function follow(object, container) {
    const session = new LogSession(host, { ref: ref(object), container }, () => {});
    sessions.push(session);
    return () => (session.buffer.flush(), session.buffer.lines.map(({ text }) => text));
  }
  const having = (lines, pattern) => lines().filter((line) => pattern.test(line));

  before(async function () {
    needsNodes(this);
    rig = await sharedCluster();
    namespace = await rig.newNamespace('logs');
    const initContainers = [{ name: 'migrate', image: IMAGE, command: ['sh', '-c', CRASH] }];
    [counter, crasher, long, web, unpulled] = await rig.apply(
      pod({ name: 'counter', namespace, script: COUNT }),
      pod({ name: 'crasher', namespace, podSpec: { initContainers } }),
      pod({ name: 'long', namespace, script: LONG }),
      deployment({ name: 'web', namespace, replicas: 2 }),
      pod({ name: 'unpulled', namespace, image: MISSING_IMAGE }),
    );
    host = await connect(rig.kubeconfig, { context: 'test' });
  });

  afterEach(() => sessions.splice(0).forEach((session) => session.stop()));

  after(async () => {
    await host?.close();
    if (namespace) await rig.delete({ kind: 'Namespace', name: namespace });
  });

  it('follows a crashing init container through its restarts, each run once', async () => {
    const lines = follow(crasher, 'migrate');
    await until('two runs', () => having(lines, /ended with exit code 3/).length >= 2, 120_000);
    const starts = having(lines, / start /).map((line) => line.split(' ').at(-1));
    assert.ok(starts.length > 0);
    assert.deepEqual(starts, [...new Set(starts)]);
    const last = having(lines, / no database$/);
    assert.ok(last.length > 0 && last.length <= starts.length, lines().join('\n'));
  });

  it("reads the tail of the failing container's crashed run", async () => {
    const read = (object, container) => readLogTail(host.cluster, host.model.get(ref(object)), container, { lines: 1 });
    assert.deepEqual(await until('a crashed run', () => read(crasher)), { container: 'migrate', text: 'no database' });
    await assert.rejects(read(crasher, 'nope'), /has no container "nope", only migrate, main/);
    await assert.rejects(read(unpulled), /has no log. It has not started/);
  });

  it('says why a container has no log', async () => {
    const lines = follow(unpulled);
    await until('the reason', () => having(lines, /^# .*not started: (ErrImagePull|ImagePullBackOff)/)[0]);
  });

  it('cuts a huge line and says so', async () => {
    const lines = follow(long);
    await until('the next line', () => having(lines, / after$/)[0]);
    assert.match(having(lines, /xxx/)[0], /x \[… 2,98\d,\d{3} more characters left out\]$/);
  });

  it('follows a workload across a rollout, and marks each line with its pod', async () => {
    const lines = follow(web);
    await until('two pods', () => having(lines, /serving$/).length === 2);
    await rig.patch(web, { spec: { template: { metadata: { annotations: { again: 'yes' } } } } });
    await until('four pods', () => having(lines, /serving$/).length === 4, 120_000);
    for (const { name } of podsOf(host.model, ref(web)))
      assert.equal(having(lines, new RegExp(`\\[${name}\\] serving$`)).length, 1);
    await until('the old pods to go', () => having(lines, /The pod is gone/).length === 2);
  });

  it('repeats and loses no line when its stream breaks', async () => {
    const { client } = host.cluster;
    const open = client.stream.bind(client);
    const streams = [];
    client.stream = async (request) => {
      const stream = await open(request);
      if (request.path.includes('/counter/')) streams.push(stream);
      return stream;
    };
    const lines = follow(counter);
    const numbers = () => having(lines, / line \d+$/).map((line) => Number(line.split(' ').at(-1)));
    for (let breaks = 0; breaks < 3; breaks++) {
      const count = numbers().length;
      await until('more lines', () => streams.length > breaks && numbers().length > count + 10);
      if (breaks < 2) streams[breaks].destroy(new Error('cut'));
    }
    const all = numbers();
    assert.deepEqual(
      all,
      all.map((_, index) => all[0] + index),
    );
    assert.deepEqual(having(lines, /Gap/), []);
    assert.equal(having(lines, /Following again/).length, 2);
  });
});
