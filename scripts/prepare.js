// Installs dependencies and builds the UI so that Cargo can build a fresh checkout. Up-to-date steps are skipped.

import { createHash } from 'node:crypto';
// A default import, because a named import of `globSync` would fail on an old Node before the version check runs.
import fs from 'node:fs';

import { canRunCommand, exitWithError, runCommand } from './commands.js';
import { installMissingPackages } from './system-packages.js';

/** @param {import('./system-packages.js').PackageProbes} linuxPackages System packages to install on Linux. */
export function prepareCheckout(linuxPackages) {
  if (!canRunCommand('cargo', ['--version'])) {
    exitWithError('Footnote is built with Rust. Install it from https://rustup.rs first.');
  }
  if (process.platform === 'linux') installMissingPackages(linuxPackages);
  if (process.platform === 'darwin' && !canRunCommand('xcode-select', ['--print-path'])) {
    exitWithError("Footnote needs Apple's command line tools. Run `xcode-select --install`, then run this again.");
  }
  if (process.platform === 'win32') {
    console.log('Windows needs the C++ Build Tools and WebView2: https://tauri.app/start/prerequisites/');
  }

  runIfInputsChanged(['package-lock.json'], 'node_modules/.footnote-installed', () => {
    runCommand('npm', ['ci', '--include=dev', '--no-audit', '--no-fund']);
  });
  // The app embeds ui/dist, so an unnecessary UI build would make Cargo relink the app.
  const uiInputPaths = ['package-lock.json', 'icons/icon.svg', 'docs/images/window.png', ...listUiSourceFiles()];
  runIfInputsChanged(uiInputPaths, 'ui/dist/.sources', () => {
    runCommand('npx', ['vite', 'build', 'ui']);
  });
}

/** @returns {string[]} Sorted paths relative to the repository root. */
function listUiSourceFiles() {
  return fs
    .globSync('ui/**', { exclude: ['ui/dist', 'ui/node_modules'] })
    .filter((path) => fs.statSync(path).isFile())
    .sort();
}

/**
 * Calls `buildOutput` unless `stampPath` holds the digest of `inputPaths`, and then stores the digest there.
 *
 * @param {string[]} inputPaths
 * @param {string} stampPath
 * @param {() => void} buildOutput
 */
function runIfInputsChanged(inputPaths, stampPath, buildOutput) {
  const hash = createHash('sha256');
  for (const path of inputPaths) hash.update(path).update(fs.readFileSync(path));
  const digest = hash.digest('hex');
  if (fs.existsSync(stampPath) && fs.readFileSync(stampPath, 'utf8') === digest) return;
  buildOutput();
  fs.writeFileSync(stampPath, digest);
}
