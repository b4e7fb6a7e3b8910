// The user's kuberc may limit which programs a kubeconfig can run. What kubectl would refuse, we refuse.
import { access, constants } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import { Fields } from '../config/fields.ts';
import { readYamlFile } from '../config/yaml-file.ts';
import { messageOf } from '../errors.ts';

/** `pluginEnv` is what the plugin will be looked up with; the kubeconfig has a say in that, but not in the policy. */
export async function checkPluginPolicy(command: string, pluginEnv: NodeJS.ProcessEnv): Promise<void> {
  const { KUBERC, KUBECTL_KUBERC } = process.env;
  if (KUBERC === 'off' || KUBECTL_KUBERC === 'false') return;
  const file = KUBERC || join(homedir(), '.kube', 'kuberc');
  const content = await readYamlFile(file).catch((error) => {
    throw new Error(`${file}, which may forbid ${command}, can't be read: ${messageOf(error)}.`);
  });
  const preferences = new Fields(content, file, 'credentialPluginPolicy');
  const policy = preferences.text('credentialPluginPolicy') ?? 'AllowAll';
  if (policy === 'AllowAll') return;
  if (policy === 'Allowlist') {
    const program = await locate(command, pluginEnv);
    for (const entry of preferences.children('credentialPluginAllowlist')) {
      if (program === (await locate(entry.text('command') ?? entry.text('name') ?? '', process.env))) return;
    }
  }
  throw preferences.fault(`is ${policy}, and does not allow ${command}`);
}

async function locate(command: string, { PATH, Path, PATHEXT = '' }: NodeJS.ProcessEnv): Promise<string> {
  if (basename(command) !== command) return resolve(command);
  for (const folder of (PATH ?? Path ?? '').split(delimiter)) {
    for (const extension of new Set(['', ...PATHEXT.toLowerCase().split(';')])) {
      const path = resolve(folder, command + extension);
      if ((await access(path, constants.X_OK).catch(() => false)) !== false) return path;
    }
  }
  return command;
}
