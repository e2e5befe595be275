// The structural rules of docs/architecture.md: crate layers, and no import cycle between files.

import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { test } from 'node:test';

import { buildRustImportGraph } from './rust-imports.js';

const ROOT_DIRECTORY = join(import.meta.dirname, '../..');

/** A crate may depend only on the crates that follow it. */
const CRATE_ORDER = [
  ...[
    'cli',
    'eval',
    'protocol',
    'engine',
    'agent',
    'sources',
    'history',
    'export',
    'claim-check',
    'markdown',
    'extraction',
  ],
  ...['ocr', 'memory', 'models', 'web', 'calculator', 'python', 'text', 'subprocess', 'platform', 'domain'],
];

/** Maps the path of each file that matches `pattern`, relative to `directory`, to its text. */
function readFiles(directory, pattern) {
  const cwd = join(ROOT_DIRECTORY, directory);
  const readText = (file) => readFileSync(join(cwd, file), 'utf8').replaceAll('\r\n', '\n');
  const entries = globSync(pattern, { cwd }).map((file) => [file.replaceAll(sep, '/'), readText(file)]);
  assert.ok(entries.length > 0, `no file matches ${pattern} in ${directory}`);
  return Object.fromEntries(entries);
}

/** A component that imports itself is recursive, which is not a cycle between files. */
function buildScriptImportGraph(sources) {
  const findImportedFiles = (file, source) =>
    [...source.matchAll(/\b(?:from |import\(?) ?'(\.[^']+)'/g)]
      .map(([, specifier]) => posix.join(posix.dirname(file), specifier))
      .flatMap((path) => [path, `${path}.ts`])
      .filter((path) => path in sources && path !== file);
  return new Map(Object.entries(sources).map(([file, source]) => [file, new Set(findImportedFiles(file, source))]));
}

/** Returns one cycle, as `a -> b -> a`, for each back edge of a depth-first search. */
function findCycles(graph) {
  const cycles = [];
  const visited = new Set();
  const visitFile = (file, ancestors) => {
    if (ancestors.includes(file)) cycles.push([...ancestors.slice(ancestors.indexOf(file)), file].join(' -> '));
    if (visited.has(file)) return;
    visited.add(file);
    graph.get(file)?.forEach((importedFile) => visitFile(importedFile, [...ancestors, file]));
  };
  graph.keys().forEach((file) => visitFile(file, []));
  return cycles;
}

test('each crate depends only on the crates below it, and none on Tauri', () => {
  const manifests = readFiles('src-tauri/crates', '*/Cargo.toml');
  assert.deepEqual(Object.keys(manifests).map(posix.dirname).toSorted(), CRATE_ORDER.toSorted());
  for (const [index, crate] of CRATE_ORDER.entries()) {
    const manifest = manifests[`${crate}/Cargo.toml`];
    const dependencies = [...manifest.matchAll(/^footnote-([\w-]+)/gm)].map(([, name]) => name);
    const upwardDependencies = dependencies.filter((name) => CRATE_ORDER.indexOf(name) <= index);
    assert.deepEqual(upwardDependencies, [], `${crate} depends on a crate above it`);
    assert.doesNotMatch(manifest, /^tauri/m, `${crate} depends on Tauri`);
  }
});

test('no Rust files import each other', () => {
  const directories = ['src-tauri/src', ...CRATE_ORDER.map((crate) => `src-tauri/crates/${crate}/src`)];
  const cycles = directories.flatMap((directory) =>
    findCycles(buildRustImportGraph(readFiles(directory, '**/*.rs'))).map((cycle) => `${directory}: ${cycle}`),
  );
  assert.deepEqual(cycles, []);
});

test('no TypeScript, Svelte or JavaScript files import each other', () => {
  const sources = readFiles('.', '{ui/src,scripts,tests}/**/*.{js,ts,svelte}');
  assert.deepEqual(findCycles(buildScriptImportGraph(sources)), []);
});

test('finds a Rust cycle through a glob re-export, a nested use tree and an inline path', () => {
  const graph = buildRustImportGraph({
    'lib.rs': 'mod client;\nmod retry;\npub use client::*;\n',
    'client.rs': 'use crate::{retry::{self, POLICY as DEFAULT}};\npub struct Client;\n',
    'retry/mod.rs': 'mod delay;\npub const POLICY: u32 = delay::compute_delay();\n',
    'retry/delay.rs': 'pub const fn compute_delay() -> u32 { crate::Client::DELAY }\n',
  });
  assert.deepEqual(findCycles(graph), ['client.rs -> retry/mod.rs -> retry/delay.rs -> client.rs']);
});

test('ignores Rust paths in comments, strings and test modules', () => {
  const graph = buildRustImportGraph({
    'lib.rs': 'mod child;\npub fn start_child() { child::run_child() }\n',
    'child.rs': [
      '/// See [`crate::start_child`].',
      'pub fn run_child() { println!("crate::start_child") }',
      '#[cfg(test)]\nmod tests {\n    use crate::start_child;\n}\n',
    ].join('\n'),
  });
  assert.deepEqual(Object.fromEntries(graph), { 'lib.rs': new Set(['child.rs']), 'child.rs': new Set() });
});

test('finds a cycle between a component and a module imported without its extension', () => {
  const graph = buildScriptImportGraph({
    'App.svelte': "import { state } from './lib/state';",
    'lib/state.ts': "import type App from '../App.svelte';",
  });
  assert.deepEqual(findCycles(graph), ['App.svelte -> lib/state.ts -> App.svelte']);
});
