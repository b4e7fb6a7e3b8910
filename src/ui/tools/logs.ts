import * as vscode from 'vscode';
import type { Pod } from '../../model/kinds.ts';
import { podsOf } from '../../model/ownership.ts';
import { choosePod } from '../../model/pod-choice.ts';
import { containerStatusesOf } from '../../model/pod-status.ts';
import { describe, isKind } from '../../model/resource.ts';
import { readLogTail as readLiveTail } from '../../operations/logs/tail.ts';
import { MAX_ANSWER_CHARACTERS, type ToolCall } from './tool-call.ts';

const TAIL_LINES = 100;
const MAX_LOG_CHARACTERS = MAX_ANSWER_CHARACTERS * 0.9;

export async function readLogTail(call: ToolCall): Promise<string> {
  const { model, fleet } = call.services;
  const named = call.text('container');
  const ref = await call.target();
  const pods = podsOf(model, ref);
  const pod = pods.find((one) => isKind(one, ref)) ?? choosePod(model, ref, pods, 'investigate').pod;
  const cluster = fleet.get(pod.context);
  await askConsent(pod);
  call.signal.throwIfAborted();
  if (fleet.find(pod.context) !== cluster) throw new Error(`${pod.context} was disconnected meanwhile.`);

  const { container, text } =
    cluster.frozenAtMs === undefined
      ? await readLiveTail(fleet.live(pod.context), pod, named, { lines: TAIL_LINES, signal: call.signal })
      : savedTail(call, pod, named);
  // Cut last, so that no credential is left half and unrecognized.
  const tail = (await call.redactorFor([pod])).redact(text).slice(-MAX_LOG_CHARACTERS);
  const heading = `The end of the log of container ${container} of ${describe(pod)}:`;
  return [call.standingOf(cluster), heading, tail || '(It is empty.)'].join('\n');
}

/** Our own dialog, since a chat can be set to approve every tool, and another extension may be the caller. */
async function askConsent(pod: Pod): Promise<void> {
  const question = `Let a language model read the log of ${describe(pod)} in ${pod.context}?`;
  const detail = `Its last ${TAIL_LINES} lines go to the chat or extension that asked. Known credentials are struck, but a log can hold anything.`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Share Log')))
    throw new Error(`The user declined to share the log of ${describe(pod)}. Go on without it.`);
}

function savedTail({ services }: ToolCall, pod: Pod, named: string | undefined): { container: string; text: string } {
  for (const container of named ? [named] : containerStatusesOf(pod).map(({ name }) => name)) {
    const text = services.model.logTail(pod, container);
    if (text) return { container, text };
  }
  throw new Error(`${pod.context} holds no log of ${describe(pod)}.`);
}
