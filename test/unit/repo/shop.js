// One Deployment under two overlays, and the usual questions about it.
import { locate } from '../../../src/repo/locate/locate.ts';
import { imageField, web, WEB } from './support.js';

export const overlay = (newTag) => ({ namespace: 'shop', resources: ['../base'], images: [{ name: 'shop', newTag }] });
export const OVERLAYS = {
  'apps/base/web.yaml': web('shop:1.0', { livenessProbe: { httpGet: { port: 80 }, periodSeconds: 5 } }),
  'apps/base/kustomization.yaml': { resources: ['web.yaml'] },
  'apps/staging/kustomization.yaml': overlay('2.1'),
  'apps/production/kustomization.yaml': overlay('2.1'),
};
export const MEMORY = { type: 'container', container: 'main', path: ['resources', 'limits', 'memory'] };
export const ask = (repo, deployer, field, more) => locate(repo.catalog, { id: WEB, deployer, field, ...more });
export const askImage = (repo, deployer, image = 'shop:2.1') => ask(repo, deployer, imageField(image));
