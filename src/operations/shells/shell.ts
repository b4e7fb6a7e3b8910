import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { type Ending, Exec } from '../../kube/streams/exec.ts';
import { ellipsis } from '../../model/format.ts';
import type { Ref } from '../../model/resource.ts';
import { isMissingProgram } from './containers.ts';
import { hangUpCommand, type Program } from './programs.ts';

const START_DEADLINE_MS = 60_000;
const MAX_QUOTED_CHARS = 1000;

/** A debug container would get in where a shell of the container's own does not. */
export class NoShellError extends Error {}

export interface ShellRequest {
  cluster: LiveCluster;
  pod: Ref;
  container: string;
  /** The first that the image has is run. */
  programs: Program[];
  /** Ends the shell, also once it has started. */
  signal: AbortSignal;
}

/** A shell that is known to have started. */
export interface Shell {
  exec: Exec;
  /** Gets all output, from the first on. */
  listen(onOutput: (text: string) => void): void;
  /** The command that ends the shell's process. */
  hangUp?: string[];
  /** Resolves after the shell's end, once what it needed on the server is gone. Rejects with what remains. */
  cleanedUp?: Promise<void>;
}

export async function startShell(request: ShellRequest): Promise<Shell> {
  for (const program of request.programs) {
    const started = await tryProgram(request, program);
    if (typeof started !== 'string') return started;
    if (!isMissingProgram(started)) throw new Error(ellipsis(started, MAX_QUOTED_CHARS));
  }
  const tried = request.programs.map(({ command }) => command[0]).join(', ');
  throw new NoShellError(`the image of container ${request.container} has no shell (tried ${tried})`);
}

/** The shell, or why it did not start. */
async function tryProgram({ cluster, pod, container, signal }: ShellRequest, program: Program) {
  const { command, greeting } = program;
  const greeted = Promise.withResolvers<'greeted' | 'silent'>();
  let early = '';
  let deliver = (text: string) => {
    early += text;
    if (greeting.test(early)) greeted.resolve('greeted');
  };
  const exec = await Exec.open(
    cluster.client,
    {
      path: cluster.pathOf(pod, 'exec'),
      query: { container, command, stdin: true, stdout: true, tty: true },
      signal: AbortSignal.any([signal, cluster.signal]),
    },
    (text) => deliver(text),
  );
  const deadline = setTimeout(() => greeted.resolve('silent'), START_DEADLINE_MS);
  const first = await Promise.race([greeted.promise, exec.ending]);
  clearTimeout(deadline);
  signal.throwIfAborted();
  cluster.signal.throwIfAborted();
  if (first === 'greeted') {
    const listen = (onOutput: (text: string) => void) => (deliver = onOutput)(early.replace(greeting, ''));
    const process = greeting.exec(early)?.groups?.process;
    return { exec, listen, hangUp: process ? hangUpCommand(command[0] ?? '', process) : undefined } satisfies Shell;
  }
  exec.close();
  if (first === 'silent') return `${command[0]} did not start in ${START_DEADLINE_MS / 1000} s`;
  return [early.trim(), whyEnded(first)].filter(Boolean).join(': ');
}

export function whyEnded(ending: Ending): string {
  if (ending.type === 'exited') return `it exited with code ${ending.code}`;
  // Each layer between the API server and runc adds a clause that says only that it failed.
  if (ending.type === 'failed') return ending.message.replace(/^.*unable to start container process: |: unknown$/g, '');
  return ending.type === 'lost' ? 'the connection was lost' : 'the connection was closed';
}
