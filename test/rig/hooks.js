// Loaded by every mocha run, through .mocharc.json.
import os from 'node:os';
import { stopAll } from './running.js';

// No test may reach the developer's own clusters.
process.env.KUBECONFIG = os.devNull;

export const mochaHooks = { afterAll: stopAll };
