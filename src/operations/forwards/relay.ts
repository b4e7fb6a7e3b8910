import type { Socket } from 'node:net';
import { ConnectionError } from '../../kube/errors.ts';
import { RefusedError, type Tunnel } from '../../kube/streams/port-forward.ts';

/** More than a request that is sent before a refusal can arrive, but for an upload. */
const MAX_REPLAY_BYTES = 2 ** 20;
/** A refusal comes within a round trip. An upload waits this long at the limit above for one. */
const REFUSAL_MS = 500;

/** Carries one local connection's bytes, through a further tunnel if the pod of the first refuses it. */
export class Relay {
  /** All that the client has sent, for as long as the pod may yet refuse it. */
  private unconfirmed: Buffer[] | undefined = [];
  private unconfirmedBytes = 0;

  constructor(
    private readonly socket: Socket,
    private readonly silenceMs: number,
  ) {}

  /** Whether the connection can still go to another pod with nothing lost or done twice. */
  mayRetryAfter(error: unknown): boolean {
    return error instanceof RefusedError && !!this.unconfirmed;
  }

  /** Resolves when either side is done. Rejects with the tunnel's failure if the client has had no whole reply. */
  async carry(tunnel: Tunnel, onReply: () => void): Promise<void> {
    const { socket } = this;
    const { promise: done, resolve } = Promise.withResolvers<void>();
    const refusalDueAt = performance.now() + REFUSAL_MS;
    let [hasReplied, isFull] = [false, false];
    let hold: NodeJS.Timeout | undefined;
    let silence: NodeJS.Timeout | undefined;

    const flow = () => (isFull || hold ? socket.pause() : socket.resume());
    const confirm = () => {
      clearTimeout(hold);
      hold = this.unconfirmed = undefined;
      flow();
    };
    const send = (chunk: Buffer) => {
      this.unconfirmed?.push(chunk);
      if (this.unconfirmed && (this.unconfirmedBytes += chunk.length) > MAX_REPLAY_BYTES)
        hold ??= setTimeout(confirm, Math.max(0, refusalDueAt - performance.now()));
      isFull = !tunnel.write(chunk);
      flow();
    };
    // The pod can't be told that the client has finished, so only its silence shows that the reply has too.
    const awaitSilence = () => {
      const isBusy = () => socket.writableNeedDrain || tunnel.writableLength > 0 || tunnel.readableLength > 0;
      silence = setTimeout(() => (isBusy() ? silence?.refresh() : resolve()), this.silenceMs);
    };
    const onDrain = () => silence?.refresh();
    const onClose = () => resolve();

    for (const chunk of this.unconfirmed ?? []) isFull = !tunnel.write(chunk);
    tunnel.on('drain', () => {
      isFull = false;
      onDrain();
      flow();
    });
    tunnel.once('data', () => {
      hasReplied = true;
      confirm();
      onReply();
    });
    tunnel.on('data', onDrain).once('end', resolve).pipe(socket, { end: false });
    socket.on('data', send).on('drain', onDrain).once('end', awaitSilence).once('close', onClose);
    flow();
    if (socket.readableEnded) awaitSilence();
    if (!socket.destroyed) await done;

    clearTimeout(hold);
    clearTimeout(silence);
    socket.off('data', send).off('drain', onDrain).off('end', awaitSilence).off('close', onClose).pause();
    tunnel.unpipe().destroy();
    // A server that answers and hangs up on unread input counts as an error to the runtime, though the reply is whole.
    const { failure } = tunnel;
    if (failure && (!hasReplied || failure instanceof ConnectionError)) throw failure;
  }
}
