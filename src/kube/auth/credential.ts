export interface Credential {
  /** The header's value. */
  authorization?: string;
  cert?: string;
  key?: string;
}

export interface CredentialSource {
  get(): Promise<Credential>;
  /** The server answered 401 to this one. */
  discard(credential: Credential): void;
  /** The user asked to try again. */
  allowRetry(): void;
  close(): void;
}

export function bearer(token: string): string {
  if (/[^ -~]/.test(token)) throw new Error('the token has a line break or another character that no token has');
  return `Bearer ${token}`;
}
