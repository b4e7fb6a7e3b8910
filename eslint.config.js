import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Imports point down this list only.
const LAYERS = ['ui', 'operations', 'repo', 'fleet', 'cluster', 'diagnosis', 'model', 'kube'];
const PURE_LAYERS = ['diagnosis', 'model'];

const layerRules = LAYERS.slice(1).map((layer, index) => {
  const patterns = [
    { regex: '^vscode$', message: 'Only src/ui may import the editor.' },
    { regex: `^(\\.\\./)+(${LAYERS.slice(0, index + 1).join('|')})/`, message: 'Imports point down the layers only.' },
  ];
  if (PURE_LAYERS.includes(layer)) {
    patterns.push({ regex: '^node:(fs|net|https?|child_process)', message: 'This layer does no I/O.' });
  }
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

export default defineConfig(
  { ignores: ['dist/', '.cache/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-non-null-assertion': 'error',
      eqeqeq: ['error', 'smart'],
      'no-restricted-syntax': [
        'error',
        {
          selector: 'ExportNamedDeclaration > VariableDeclaration[kind!="const"]',
          message: 'Other chunks of the bundle would see only its first value.',
        },
      ],
    },
  },
  layerRules,
);
