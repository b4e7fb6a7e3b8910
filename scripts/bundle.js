// The extension host loads CommonJS, and esbuild splits only ES modules. So split first, then convert each chunk:
// every `import()` becomes a late `require`, and its code is not even parsed until then.
import fs from 'node:fs/promises';
import path from 'node:path';
import * as esbuild from 'esbuild';

export const COMMON_OPTIONS = {
  bundle: true,
  minify: true,
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
  define: { 'process.env.NODE_ENV': '"production"' },
};

const NODE = { platform: 'node', target: 'node22' };
const MODULE_URL = '__moduleUrl';
const DECLARE_MODULE_URL = `const ${MODULE_URL} = require('node:url').pathToFileURL(__filename).href;`;
// A chunk made from a CommonJS package has only a default export. Node also offers its members by name.
const EXPORT_MEMBERS = 'module.exports={...module.exports.default,default:module.exports.default,__esModule:true};';
// A shared chunk exports through two getters for each name, which hot loops in other chunks would go through.
const EXPORT_VALUES = 'module.exports={...module.exports};';
// Converted, each of these would copy the hundreds of members of the editor's API.
const IMPORT_OF_EDITOR = /import\s*\*\s*as ([\w$]+) from\s*"vscode"/g;

/**
 * esbuild makes a chunk for each set of entries that shares code, which cuts what loads first into dozens of files.
 * With each late entry of ours importing the first, all of that is shared alike, and becomes one chunk.
 */
function oneFirstChunk(first, { outputs }) {
  const entries = Object.values(outputs).flatMap(({ entryPoint }) => (entryPoint ? path.resolve(entryPoint) : []));
  const late = new Set(entries.filter((file) => file !== first && !file.includes('node_modules')));
  const load = async ({ path: file }) =>
    late.has(file)
      ? { contents: `${await fs.readFile(file, 'utf8')}\nimport ${JSON.stringify(first)};`, loader: 'ts' }
      : undefined;
  return { name: 'one-first-chunk', setup: (build) => build.onLoad({ filter: /\.ts$/ }, load) };
}

/** Bundles `source` to `outdir/name.cjs`, with the chunks beside it. Returns esbuild's metafile. */
export async function bundleForNode(name, source, outdir, { sourcemap = false } = {}) {
  const options = {
    ...COMMON_OPTIONS,
    ...NODE,
    entryPoints: { [name]: source },
    outdir,
    format: 'esm',
    splitting: true,
    write: false,
    minify: !sourcemap,
    sourcemap: sourcemap && 'inline',
    outExtension: { '.js': '.cjs' },
    // Its build for Node is CommonJS, of which nothing unused can be left out.
    alias: Object.fromEntries(
      ['reactivity', 'shared'].map((name) => [`@vue/${name}`, `@vue/${name}/dist/${name}.esm-bundler.js`]),
    ),
    // Optional native helpers of `ws`, which does without them.
    external: ['vscode', 'bufferutil', 'utf-8-validate'],
    define: {
      ...COMMON_OPTIONS.define,
      'import.meta.url': MODULE_URL,
      'import.meta.dirname': '__dirname',
      'import.meta.filename': '__filename',
    },
  };
  const plugins = [oneFirstChunk(source, (await esbuild.build(options)).metafile)];
  const { outputFiles, metafile } = await esbuild.build({ ...options, plugins });

  const outputs = new Map(Object.entries(metafile.outputs).map(([file, output]) => [path.resolve(file), output]));
  await fs.mkdir(outdir, { recursive: true });
  await Promise.all(
    outputFiles.map(async ({ path: file, text }) => {
      const { entryPoint } = outputs.get(file);
      const entryFooter = metafile.inputs[entryPoint]?.format === 'cjs' ? EXPORT_MEMBERS : '';
      const { code } = await esbuild.transform(text.replace(IMPORT_OF_EDITOR, 'var $1=require("vscode")'), {
        ...NODE,
        format: 'cjs',
        minify: !sourcemap,
        sourcemap: sourcemap && 'inline',
        supported: { 'dynamic-import': false },
        banner: `'use strict';${text.includes(MODULE_URL) ? DECLARE_MODULE_URL : ''}`,
        footer: entryPoint ? entryFooter : EXPORT_VALUES,
      });
      await fs.writeFile(file, code);
    }),
  );
  return metafile;
}
