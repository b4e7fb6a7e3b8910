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

/** Bundles `{ name: source }` to `outdir/name.cjs`, with the chunks beside them. Returns esbuild's metafile. */
export async function bundleForNode(entryPoints, outdir, { sourcemap = false } = {}) {
  const { outputFiles, metafile } = await esbuild.build({
    ...COMMON_OPTIONS,
    ...NODE,
    entryPoints,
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
  });

  const outputs = new Map(Object.entries(metafile.outputs).map(([file, output]) => [path.resolve(file), output]));
  await fs.mkdir(outdir, { recursive: true });
  await Promise.all(
    outputFiles.map(async ({ path: file, text }) => {
      const { code } = await esbuild.transform(text, {
        ...NODE,
        format: 'cjs',
        minify: !sourcemap,
        sourcemap: sourcemap && 'inline',
        supported: { 'dynamic-import': false },
        banner: `'use strict';${text.includes(MODULE_URL) ? DECLARE_MODULE_URL : ''}`,
        footer: metafile.inputs[outputs.get(file).entryPoint]?.format === 'cjs' ? EXPORT_MEMBERS : '',
      });
      await fs.writeFile(file, code);
    }),
  );
  return metafile;
}
