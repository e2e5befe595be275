import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import svelte from 'eslint-plugin-svelte';
import globals from 'globals';
import ts from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['target', 'src-tauri', 'ui/dist']),
  js.configs.recommended,
  ts.configs.recommended,
  svelte.configs.recommended,
  { rules: { eqeqeq: 'error' } },
  { files: ['**/*.js'], languageOptions: { globals: globals.nodeBuiltin } },
  // These files contain functions that are evaluated in the web view.
  {
    files: ['tests/window/*.js', 'tests/bench/{timing,window.test,editor.test}.js', 'tests/support/{app,editor}.js'],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ['ui/src/**/*.{ts,svelte}'],
    languageOptions: { globals: globals.browser, parserOptions: { parser: ts.parser } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
);
