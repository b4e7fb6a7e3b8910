// Turns a response that says no into an ApiError that says why.
import { buffer } from 'node:stream/consumers';
import { ApiError, type Status } from './errors.ts';
import type { Incoming } from './net/connection.ts';
import { isProtobuf } from './protobuf/message.ts';
import { decodeStatus } from './protobuf/status.ts';

const MAX_QUOTED_CHARS = 300;
const VERBS: Record<string, string> = { POST: 'create', PATCH: 'patch', DELETE: 'delete' };
const RESOURCE_PATH = /\/apis?\/(?:([^/]+)\/)??v\d\w*\/(?:namespaces\/([^/]+)\/)?([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;

export interface Asked {
  context: string;
  method: string;
  path: string;
  isWatch: boolean;
  isUpgrade: boolean;
}

export async function refusal({ status: code, headers, body }: Incoming, asked: Asked): Promise<ApiError> {
  const bytes = await buffer(body).catch(() => Buffer.of());
  const said = isProtobuf(headers) ? '' : bytes.toString();
  const status = statusFrom(() => (isProtobuf(headers) ? decodeStatus(bytes) : (JSON.parse(said) as Status)));
  // Anything but a Status comes from a front end, whose HTML pages are of no use.
  const quoted = said.trimStart().startsWith('<') ? '' : said.trim().slice(0, MAX_QUOTED_CHARS);
  let message = status?.message || `The server answered ${code}${quoted && `: ${quoted}`}`;
  if (code === 401) {
    message = `Context "${asked.context}" refused the credentials (${message}). They may have expired: sign in again, then refresh.`;
  } else if (code === 403) {
    message += missingRight(message, Boolean(status), asked);
  } else if (code < 400) {
    message = `The server redirects to ${URL.parse(headers.location ?? '')?.origin ?? 'another page'}, perhaps a login page. Check the server of context "${asked.context}".`;
  }
  return new ApiError(code, { ...status, code, message });
}

function statusFrom(read: () => Status): Status | undefined {
  try {
    const status = read();
    return typeof status.message === 'string' ? status : undefined;
  } catch {
    return undefined;
  }
}

function missingRight(message: string, isStatus: boolean, { method, path, isWatch, isUpgrade }: Asked): string {
  const [, group, namespace, plural, name, subresource] = RESOURCE_PATH.exec(path) ?? [];
  const isAboutRights = / cannot \w+ resource /.test(message);
  // Admission, quotas and Pod Security answer 403 too, and no verb would help there.
  if (!plural || (isStatus && !isAboutRights && method !== 'GET')) return '';
  const resource = `${plural}${group ? `.${group}` : ''}${subresource ? `/${subresource}` : ''}`;
  const scope = namespace ? ` in namespace ${namespace}` : '';
  if (isUpgrade)
    return `. A WebSocket needs the verbs "get" and, from Kubernetes 1.35, "create" on ${resource}${scope}.`;
  const verb = VERBS[method] ?? (isWatch ? 'watch' : name ? 'get' : 'list');
  return isAboutRights ? '' : `. This needs the verb "${verb}" on ${resource}${scope}.`;
}
