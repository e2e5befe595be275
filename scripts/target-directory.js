// Locates Cargo's target directory, which CARGO_TARGET_DIR or a Cargo config file can override.

import { execFileSync } from 'node:child_process';

/** @returns {string} An absolute path. */
export function getTargetDirectory() {
  const metadata = execFileSync('cargo', ['metadata', '--no-deps', '--format-version=1'], { cwd: import.meta.dirname });
  return JSON.parse(metadata).target_directory;
}
