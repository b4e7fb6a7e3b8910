import { stripVTControlCharacters } from 'node:util';
import { clockTime, counted } from '../../model/format.ts';
import { describe, type Ref } from '../../model/resource.ts';
import type { PodResult, Run, RunResult } from './run-on-pods.ts';

export const commandLine = (command: Run['command']): string =>
  typeof command === 'string'
    ? command
    : command.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');

/** Indented, so that the editor folds it and so that no output can pass for a heading. */
const indented = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '\ufffd')
    .trimEnd()
    .replace(/^(?=.)/gm, '    ');

function section({ pod, exitCode, output, error }: PodResult): string {
  const heading = `${exitCode === 0 ? '✓' : '✗'} ${pod}  ${exitCode === null ? 'no exit code' : `exit code ${exitCode}`}`;
  return [heading, error && indented(`(${error})`), indented(output) || indented('(no output)')]
    .filter(Boolean)
    .join('\n');
}

/** The pods on which the command failed come first. */
export function runReport(scope: Ref, command: Run['command'], { results, skipped }: RunResult, atMs: number): string {
  const { failed = [], passed = [] } = Object.groupBy(results, ({ exitCode }) =>
    exitCode === 0 ? 'passed' : 'failed',
  );
  const counts = Object.entries({ succeeded: passed, failed, 'passed over': skipped })
    .filter(([, pods]) => pods.length > 0)
    .map(([word, pods]) => `${counted(pods.length, 'pod')} ${word}`);
  const width = skipped.reduce((widest, { pod }) => Math.max(widest, pod.length), 0);
  const passedOver = skipped.map(({ pod, reason }) => indented(`${pod.padEnd(width)}  ${reason}`));
  const parts = [
    `$ ${commandLine(command)}\n${describe(scope)} in ${scope.context}, at ${clockTime(atMs)}: ${counts.join(', ')}`,
    ...[...failed, ...passed].map(section),
    ...(skipped.length > 0 ? [['Passed over', ...passedOver].join('\n')] : []),
  ];
  return `${parts.join('\n\n')}\n`;
}
