// Credentials that are known by their shape or by what stands before them. Repeats are bounded, to keep the search linear.
import { MASK, QUOTED_DATA } from '../mask.ts';
import { soundsSecret } from './words.ts';

const TOKEN_SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]*?(?:-----END [A-Z ]{0,50}-----|$)/,
    /(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]*){0,4}/,
    /\b(?:gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|cbt)-|dckr_pat_|npm_|hf_|do[opr]_v1_|glsa_|pypi-AgE)[\w-]{16,}/,
    /\b(?:xox[a-z]|xapp)-\d[\w-]{8,}/,
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /\b(?:AIza|ya29\.|GOCSPX-|hv[sbr]\.|SG\.|AGE-SECRET-KEY-)[\w.-]{20,}/,
    /\b(?:[sr]k_(?:live|test)_|whsec_)\w{10,}/,
    // A Flux Receiver's path
    /(?<=\/hook\/)[\da-f]{64}/,
    // The capital tells it from a pod's name.
    /\bsk-(?=[\w-]{0,60}[A-Z])[\w-]{20,}/,
    /(?<=hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|\.office\.com\/webhookb2\/|api\.telegram\.org\/bot)[\w/@:-]+/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** People leave `/` and `@` unescaped in passwords. Neither a port, a digest nor SSH's `git` user is one. */
const URL_USER = /(?<=:\/\/)(?!git@)(?:[^\s/:@"]{0,200}:(?!\d+\/)[^\s"]{1,500}|[^\s/"]{1,500})(?=@(?!sha\d+:))/g;
/** `user:password@tcp(db)`, or `user:password@db.example:5432` */
const DSN_PASSWORD = /(?<=\w:)[^\s:/@"']{1,200}(?=@(?:tcp\(|unix\(|(?!sha\d+:)[a-z][\w-]{0,62}[.:]\w))/g;
const AUTHORIZATION =
  /(?<=\b(?:[Bb]earer|Basic|Authorization: \w{1,10}) )(?![A-Za-z][a-z]*(?![\w+/=.~-]*\w))(?!realm=)[\w+/=.~-]{8,}/g;
const QUERY_PARAMETER = /(?<=[?&;](?:sig|key|code|jwt|sas|[\w-]{0,20}signature)=)[^\s&"'\\]+(?<!:)/gi;
/** An apply that is refused quotes the manifest, in JSON or as Go prints it, with values that no object has yet. */
const QUOTED_VALUE =
  /(?<=\b[Nn]ame(?:\\?")?: ?\\?"[\w.-]{1,100}\\?", ?(?:\\?")?[Vv]alue(?:\\?")?: ?(\\?)")(?!\1")(?:\1\\\1.|[^"])+?(?=\1"|$)/g;
/** The name and sign of `name=value`, `"name": "value"` or `--name value`. */
const ASSIGNMENT = /(?<![\w.-])(?:([\w.-]{2,80})\\?["']?( ?=(?!=) ?|: ?)|--([\w.-]{2,80}) (?!-))/g;
const ASSIGNED_VALUE = /\\?"([^"\n]*?)\\?"|'([^'\n]*)'|([^\s"'&,;\\]+(?<!:))/dy;
/** What follows a colon in prose, as in `failed to fetch token: 401 Unauthorized` or `no such secret: shop/db`. */
const PROSE = /^([A-Za-z][a-z]*|[A-Z]+|\d{1,3}|[a-z\d.-]+\/[a-z\d.-]+|https?:.*|[[{(].*)[.:)]*$/;

export type Span = [start: number, end: number];

/** Where a text has credentials. The spans may overlap. */
export function credentialSpans(text: string): Span[] {
  const spans: Span[] = [];
  const patterns = [TOKEN_SHAPES, AUTHORIZATION];
  if (/[dD]ata/.test(text)) patterns.push(QUOTED_DATA);
  if (text.includes('@')) patterns.push(URL_USER, DSN_PASSWORD);
  if (text.includes('"')) patterns.push(QUOTED_VALUE);
  if (text.includes('=')) patterns.push(QUERY_PARAMETER);
  for (const pattern of patterns)
    for (const { index, 0: found } of text.matchAll(pattern)) spans.push([index, index + found.length]);

  for (const { index, 0: lead, 1: name, 2: sign, 3: flag } of text.matchAll(ASSIGNMENT)) {
    if (!soundsSecret(name ?? flag ?? '')) continue;
    ASSIGNED_VALUE.lastIndex = index + lead.length;
    const value = ASSIGNED_VALUE.exec(text);
    const span = value?.indices?.slice(1).find(Boolean);
    if (!span || span[0] === span[1] || value?.[0].startsWith(MASK)) continue;
    if (!(sign?.startsWith(':') && PROSE.test(value?.[3] ?? ''))) spans.push(span);
  }
  return spans;
}

/** The credentials in a text, each as it could recur alone. */
export const credentialsIn = (text: string): string[] =>
  credentialSpans(text).flatMap(([start, end]) => {
    const found = text.slice(start, end);
    const isUserAndPassword = text[end] === '@' && found.includes(':');
    return isUserAndPassword ? [found, found.slice(found.indexOf(':') + 1)] : [found];
  });
