// Two thirds of the code that a connection needs, and none that a window without one does. It is loaded late.
export { LiveCluster } from '../cluster/live-cluster.ts';
export { diagnose } from '../diagnosis/engine/engine.ts';
export { createClient } from '../kube/client.ts';
export { loadKubeconfig } from '../kube/kubeconfig.ts';
export { warmUp } from '../kube/warm-up.ts';
