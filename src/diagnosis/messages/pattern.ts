// Controllers pass on the errors of the libraries they share, so one table of patterns serves many kinds.
import { CONFIG_MAP, SECRET } from '../../model/kinds.ts';
import { keyOf, type Ref } from '../../model/resource.ts';
import type { FieldAtFault } from '../finding.ts';
import { around, tidy } from '../text.ts';

/** What a message means. */
export interface Meaning {
  title: string;
  nextSteps: string[];
  /** The part of the message that matters. By default, what surrounds the match. */
  clause?: string;
  field?: FieldAtFault;
  /** All objects whose messages give the same id suffer from one fault. */
  sharedId?: string;
  /** Something that must exist or answer. If it is failing, or whatever makes it is, that is the deeper cause. */
  needs?: Ref;
  /** It gives way to a GitOps controller that is down. */
  isSymptom?: boolean;
  /** It often passes by itself within seconds. */
  mayPass?: boolean;
}

/** `groups` are the captures, empty where they took no part. `subject` is the object that holds the message. */
export type Pattern = [match: RegExp, meaning: (groups: Groups, subject: Ref, message: string) => Meaning];

type Groups = [string, string, string, string, string, ...string[]];

/** Conditions hold at most 32 KiB. Of anything longer, the ends are what matters. */
const MAX_MESSAGE_LENGTH = 8192;

/** Such as base64. Patterns would take quadratic time over it. */
const BLOB = /(?<!\S)\S{250,}/g;

/** The meaning given by the first pattern that matches. */
export function interpret(patterns: Pattern[], whole: string | undefined, subject: Ref): Meaning | undefined {
  let message = tidy(whole ?? '').replace(BLOB, '…');
  if (message.length > MAX_MESSAGE_LENGTH) {
    message = `${message.slice(0, MAX_MESSAGE_LENGTH / 2)} … ${message.slice(-MAX_MESSAGE_LENGTH / 2)}`;
  }
  for (const [pattern, meaningOf] of patterns) {
    const match = pattern.exec(message);
    if (!match) continue;
    const groups = Array.from({ length: match.length + 4 }, (_, index) => match[index + 1] ?? '') as Groups;
    const meaning = meaningOf(groups, subject, message);
    const field = meaning.field?.type === 'build' ? { ...meaning.field, message: whole ?? '' } : meaning.field;
    return { ...meaning, field, clause: meaning.clause ?? around(message, match.index, match[0].length) };
  }
  return undefined;
}

export const specField = (...path: string[]): FieldAtFault => ({ type: 'object', path: ['spec', ...path] });

/** A Secret or ConfigMap that is missing, or that lacks `key`. `name` may be `namespace/name`. */
export function missingData(subject: Ref, kindName: string, name: string, key?: string): Meaning {
  const kind = /^secret/i.test(kindName) ? SECRET : CONFIG_MAP;
  const [namespace, bareName = ''] = name.includes('/') ? name.split('/') : [subject.namespace, name];
  const needs = { ...kind, context: subject.context, namespace, name: bareName };
  const label = `${kind.kind} ${bareName}`;
  return {
    title: key ? `Key ${key} is missing from ${label}` : `${label} not found`,
    nextSteps: [
      key
        ? `Add the key ${key} to ${label} in namespace ${namespace}, or correct the reference to it.`
        : `Create ${label} in namespace ${namespace}, or correct the reference to it.`,
    ],
    sharedId: `${keyOf(needs)}#missing${key ? `:${key}` : ''}`,
    needs,
    mayPass: true,
  };
}

export const MISSING_DATA: Pattern[] = [
  [
    /couldn't find key (\S+) in (Secret|ConfigMap) (\S+)/,
    ([key, kind, name], subject) => missingData(subject, kind, name, key),
  ],
  [
    /\b(secret|configmap)s? \\?["']([\w./-]+)\\?["'] not found/i,
    ([kind, name], subject) => missingData(subject, kind, name),
  ],
];
