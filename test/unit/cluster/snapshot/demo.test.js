import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../../../../scripts/paths.js';
import { allFindings, settled } from '../../../../src/fleet/report.ts';
import { shownStateOf } from '../../../../src/fleet/shown-state.ts';
import { describe as nameOf } from '../../../../src/model/resource.ts';
import { openSnapshot } from '../../../../src/operations/snapshots/open.ts';
import { startFleet } from '../../../support/connect.js';

const DEMO = path.join(ROOT, 'media/demo.snapshot');

describe('the demo', () => {
  it('has three root causes, each under its GitOps objects, and a healthy application', async () => {
    const parts = startFleet(path.join(ROOT, 'no-kubeconfig'));
    const { name: context } = await openSnapshot(parts, DEMO);
    await settled(parts.fleet);
    const stories = allFindings(parts.diagnosis).map(({ title, affects, evidence }) =>
      [title, ...affects.map(nameOf), ...evidence.map(({ text }) => text)].join('\n'),
    );
    assert.equal(stories.length, 3);
    for (const story of [
      /web:2\.1 not found.*\/storefront/s,
      /cart.*argocd\/checkout.*QUEUE_URL/s,
      /node-2.*argocd\/search/s,
    ])
      assert.ok(
        stories.some((text) => story.test(text)),
        `${story} in ${stories.join('\n\n')}`,
      );
    const blog = { context, group: 'argoproj.io', kind: 'Application', namespace: 'argocd', name: 'blog' };
    assert.equal(shownStateOf(parts, blog).state, 'healthy');
    await parts.close();
  });

  it('names no path or loopback address of the machine that recorded it', () => {
    assert.equal(fs.readFileSync(DEMO, 'utf8').match(/.{0,40}(\/tmp\/|\/home\/|127\.0\.0\.|localhost).{0,40}/g), null);
  });
});
