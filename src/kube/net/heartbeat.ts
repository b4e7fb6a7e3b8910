import type { Timing } from '../timing.ts';

export interface Pulse {
  /** Any number that changes when the peer is heard; undefined while nothing is expected of it. */
  heard(): number | undefined;
  ping(): void;
  onDead(): void;
  onWake?(): void;
}

/** Notices a half-open connection, which gives no error of its own. Returns the function that stops it. */
export function startHeartbeat(pulse: Pulse, timing: Timing): () => void {
  let heard: number | undefined;
  let beatAt = timing.now();
  let silentMs = 0;
  let hasPinged = false;
  const timer = setInterval(() => {
    const [heardBefore, beatBefore] = [heard, beatAt];
    [heard, beatAt] = [pulse.heard(), timing.now()];
    if (beatAt - beatBefore > timing.sleepGapMs) pulse.onWake?.();
    // Counted in beats, so that a stall of our own is not held against the peer.
    silentMs = heard !== undefined && heard === heardBefore ? silentMs + timing.heartbeatMs : 0;
    const isQuiet = silentMs >= timing.pingAfterMs;
    if (silentMs >= timing.deadAfterMs) pulse.onDead();
    else if (isQuiet && !hasPinged) pulse.ping();
    hasPinged = isQuiet;
  }, timing.heartbeatMs);
  return () => clearInterval(timer);
}
