import type { ContextConfig } from '../config/context.ts';
import type { PemSource, UserConfig } from '../config/user.ts';
import { readText } from '../config/yaml-file.ts';
import { ConnectionError, messageOf, SignInError } from '../errors.ts';
import type { Timing } from '../timing.ts';
import { bearer, type Credential, type CredentialSource } from './credential.ts';

/** Credentials from the kubeconfig and the files that it names, which are read again as they may be rotated. */
export function storedCredentials({ name, user }: ContextConfig, timing: Timing): CredentialSource {
  let cached: { credential: Promise<Credential>; readAt: number } | undefined;
  const forget = () => (cached = undefined);
  return {
    async get() {
      if (user.idToken && expiryOf(user.idToken) <= timing.now()) {
        // Refreshing it here could use up the refresh token that kubectl holds.
        throw new SignInError(
          `The OIDC id-token of context "${name}" has expired. Run any kubectl command to renew it, or change to the kubelogin plugin, which renews by itself.`,
        );
      }
      if (!cached || timing.now() - cached.readAt >= timing.rereadFilesMs) {
        cached = { credential: read(user), readAt: timing.now() };
      }
      return cached.credential.catch((error) => {
        forget();
        // Not a SignInError: a file caught in mid-rotation is worth another try, and trying runs nothing.
        throw new ConnectionError(`Can't read the credentials of context "${name}": ${messageOf(error)}.`);
      });
    },
    discard: forget,
    allowRetry: forget,
    close: forget,
  };
}

async function read(user: UserConfig): Promise<Credential> {
  const pem = async (source?: PemSource) => source && ('file' in source ? readText(source.file) : source.text);
  const { basic, certificate } = user;
  const [token, cert, key] = await Promise.all([readToken(user), pem(certificate?.cert), pem(certificate?.key)]);
  const password = basic && `Basic ${Buffer.from(`${basic.username}:${basic.password}`).toString('base64')}`;
  return { authorization: token ? bearer(token) : password, cert, key };
}

async function readToken({ token, tokenFile, idToken }: UserConfig): Promise<string | undefined> {
  if (!tokenFile) return token ?? idToken;
  try {
    const text = (await readText(tokenFile)).trim();
    if (!text) throw new Error(`${tokenFile} is empty`);
    return text;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

function expiryOf(jwt: string): number {
  try {
    return (JSON.parse(Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString()) as { exp: number }).exp * 1000;
  } catch {
    return Infinity;
  }
}
