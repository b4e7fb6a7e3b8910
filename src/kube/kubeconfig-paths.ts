import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

/** The setting, else `KUBECONFIG`, else `~/.kube/config`. The first two may be lists. */
export function kubeconfigPaths(setting: string | undefined, env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME || homedir();
  const listed = [setting, env.KUBECONFIG]
    .map((list = '') => list.split(delimiter).flatMap((path) => path.trim() || []))
    .find((paths) => paths.length > 0);
  const paths = listed ?? [join(home, '.kube', 'config')];
  return [...new Set(paths.map((path) => resolve(path.replace(/^~(?=$|[\\/])/, () => home))))];
}
