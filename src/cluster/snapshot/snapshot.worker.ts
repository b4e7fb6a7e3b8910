// Parsing a whole file takes seconds, which the extension host's own thread can't spare.
import { readFile } from 'node:fs/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { convert } from './convert.ts';

const { path, modifiedMs } = workerData as { path: string; modifiedMs: number };

readFile(path)
  .then((bytes) => convert(bytes, modifiedMs))
  .then(
    (bytes) => parentPort?.postMessage(bytes, [bytes.buffer]),
    (error: Error) => parentPort?.postMessage(error.message),
  );
