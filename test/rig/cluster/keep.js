// Keeps a shared cluster running until Ctrl+C, for mocha runs to reuse.
import { sharedCluster } from './index.js';

const cluster = await sharedCluster();
console.log(`export SYNCSLEUTH_TEST_CLUSTER=${cluster.port} # kubeconfig: ${cluster.kubeconfig}, pid: ${process.pid}`);
