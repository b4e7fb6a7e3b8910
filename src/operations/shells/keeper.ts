// The containers that we add must end when their user is gone. `stdinOnce` does not see to that in a container with
// a terminal, nor on a connection that dies silently. So the main process is a keeper with no terminal, which lives
// while lines arrive on its input. The shell runs beside it, and the runtime kills it when the keeper ends.
import { Exec } from '../../kube/streams/exec.ts';
import type { RawObject } from '../../model/resource.ts';
import { onceStarted, type Progress } from './container-start.ts';
import { type Shell, type ShellRequest, startShell } from './shell.ts';

export const BUSYBOX_IMAGE = 'docker.io/library/busybox:1.37.0';
export const KEEPER_SILENCE_S = 90;
const BEATS_PER_SILENCE = 6;

// Where `read` has no -t, it fails with 2.
const linuxKeeper = (silenceS: number) => [
  'sh',
  '-c',
  `while read -t ${silenceS} _ 2>/dev/null || { [ $? = 2 ] && read _; }; do :; done`,
];

const windowsKeeper = (silenceS: number) => [
  'powershell.exe',
  '-NoProfile',
  '-Command',
  '$in = [Console]::OpenStandardInput(); $beat = New-Object byte[] 64; ' +
    `do { $read = $in.ReadAsync($beat, 0, 64) } while ($read.Wait(${silenceS * 1000}) -and $read.Result -gt 0)`,
];

export const keeperContainer = (name: string, image: string, isWindows: boolean, silenceS = KEEPER_SILENCE_S) => ({
  name,
  image,
  command: (isWindows ? windowsKeeper : linuxKeeper)(silenceS),
  stdin: true,
  stdinOnce: true,
});

/** Starts a shell in the keeper's container of a pod just `written`, and feeds the keeper for as long as the shell lasts. */
export async function startKeptShell(
  request: ShellRequest & Progress,
  written: RawObject,
  silenceS = KEEPER_SILENCE_S,
): Promise<Shell> {
  const { cluster, pod, container } = request;
  const attach = {
    path: cluster.pathOf(pod, 'attach'),
    query: { container, stdin: true, stdout: true },
    signal: AbortSignal.any([request.signal, cluster.signal]),
  };
  const lifeline = await onceStarted(cluster, written, container, request, () =>
    Exec.open(cluster.client, attach, () => {}),
  );
  const beat = () => lifeline.write('\n');
  beat();
  const beats = setInterval(beat, (silenceS * 1000) / BEATS_PER_SILENCE);
  void lifeline.ending.then(() => clearInterval(beats));
  const shell = startShell(request);
  void shell.then(({ exec }) => exec.ending).then(lifeline.close, lifeline.close);
  return await shell;
}
