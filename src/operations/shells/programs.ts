// The command lines that start a shell in a container, and that end it.

export interface Program {
  command: string[];
  /** Matches what it prints once it runs. Some runtimes print their own errors as if the program had. */
  greeting: RegExp;
}

/** Sets $id to a process's id and start time. Ids alone come round again when a container restarts. */
const identify = (pid: string) => `read -r id 2>/dev/null </proc/${pid}/stat; set -- $id; id=$1.\${22}`;

/** Runs a script in a terminal. Runtimes set TERM to plain `xterm`, or not at all. */
export const posixProgram = (script: string, sh = 'sh'): Program => ({
  command: [sh, '-c', `${identify('$$')}; printf '<shell %s>' "$id"; export TERM=xterm-256color; ${script}`],
  greeting: /<shell (?<process>\d*\.\d*)>/,
});

/** What closing a terminal does. A runtime leaves the process running when its stream closes. */
export const hangUpCommand = (sh: string, process: string): string[] => [
  sh,
  '-c',
  `${identify(String(parseInt(process)))}; [ "$id" = ${process} ] && kill -HUP $1`,
];

export const bestShell = (flags = '', sh = 'sh'): string =>
  `command -v bash >/dev/null && exec bash ${flags}; exec ${sh} ${flags}`;

export const LINUX_SHELLS = ['sh', '/bin/sh', 'bash'].map((sh) => posixProgram(bestShell('', sh), sh));

// Windows redraws what a program prints, so any output has to do for a greeting.
export const WINDOWS_SHELLS = ['powershell.exe', 'pwsh.exe', 'cmd.exe'].map((name) => ({
  command: [name],
  greeting: /^/,
}));
