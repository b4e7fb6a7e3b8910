/** `main@sha1:3f2a91c4…` becomes `main@3f2a91c`. */
export const shortRevision = (revision: string): string =>
  revision.replace(/(?:sha\d+:)?([0-9a-f]{7})[0-9a-f]{33,}/, '$1');

/** `1 pod`, `2 pods` */
export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const ellipsis = (text: string, maxLength: number): string =>
  text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;

/** Local time of day, with the date unless that is today. */
export function clockTime(timeMs: number, nowMs = Date.now()): string {
  const time = new Date(timeMs);
  const pad = (value: number) => String(value).padStart(2, '0');
  const clock = [time.getHours(), time.getMinutes(), time.getSeconds()].map(pad).join(':');
  if (time.toDateString() === new Date(nowMs).toDateString()) return clock;
  return `${time.getFullYear()}-${pad(time.getMonth() + 1)}-${pad(time.getDate())} ${clock}`;
}
