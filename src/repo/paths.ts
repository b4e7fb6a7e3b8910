import { dirname, sep } from 'node:path';

/** Whether `path` is `folder` or lies below it. Both are absolute and normalized. */
export const isWithin = (path: string, folder: string) =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const withSlashes = (path: string) => path.replaceAll(sep, '/');

export const isYaml = (path: string) => /\.ya?ml$/.test(path);

export const foldersAbove = (path: string): string[] =>
  path === dirname(path) ? [] : [dirname(path), ...foldersAbove(dirname(path))];
