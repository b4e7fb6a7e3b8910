import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url)).replace(/[\\/]$/, '');
export const VSIX = path.join(ROOT, 'syncsleuth.vsix');
export const DIST = path.join(ROOT, 'dist');

export const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'syncsleuth');

/** The folder of a cached conda environment: `editor`, `kubernetes` or `k9s`. */
export const environmentDir = (environment) => path.join(CACHE, environment);

/** A program in a cached conda environment. */
export const tool = (environment, program) => path.join(environmentDir(environment), 'bin', program);
