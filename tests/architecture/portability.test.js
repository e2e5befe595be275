// Rules that keep the repository working on the file systems of Windows and macOS, which Linux does not enforce.

import assert from 'node:assert/strict';
import { globSync } from 'node:fs';
import { join, sep } from 'node:path';
import { test } from 'node:test';

const PATHS = globSync('{docs,icons,scripts,src-tauri,tests,ui}/**', {
  cwd: join(import.meta.dirname, '../..'),
  exclude: ['**/node_modules', 'ui/dist', 'src-tauri/gen'],
}).map((path) => path.replaceAll(sep, '/'));

test('every path is valid on Windows', () => {
  const invalidPattern = /[<>:"\\|?*]|[. ](\/|$)|\/(con|prn|aux|nul|com\d|lpt\d)([./]|$)/i;
  assert.ok(PATHS.includes('ui/src/App.svelte'));
  assert.deepEqual(
    PATHS.filter((path) => invalidPattern.test(path)),
    [],
  );
});

test('no two paths or import specifiers differ only in case', () => {
  // `./pane.svelte` is the specifier of `pane.svelte.ts`, but finds `Pane.svelte` first on a case-insensitive disk.
  const groups = Map.groupBy(PATHS, (path) => path.toLowerCase().replace(/\.svelte\.ts$/, '.svelte'));
  assert.deepEqual(
    [...groups.values()].filter((paths) => paths.length > 1),
    [],
  );
});
