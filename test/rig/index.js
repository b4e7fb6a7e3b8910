export { minimalCrd } from './cluster/crds.js';
export { attachCluster, sharedCluster, startCluster } from './cluster/index.js';
export { sharedEditor, startEditor } from './editor/index.js';
export { needsNodes } from './needs-nodes.js';
export { stopAll } from './running.js';
export { until } from './until.js';
