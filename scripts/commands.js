// Runs external commands. Importing this module changes the working directory to the repository root.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

/**
 * @param {string} message
 * @returns {never}
 */
export function exitWithError(message) {
  console.error(`\n${message}`);
  process.exit(1);
}

/**
 * Runs `program` with inherited stdio, and exits this process if it fails.
 *
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} [env] Variables added to this process's environment.
 */
export function runCommand(program, args, env = {}) {
  const commandLine = [program, ...args].join(' ');
  console.log(`\n> ${commandLine}`);
  // On Windows, npm and the tools that it installs are batch files, which need a shell.
  const shell = process.platform === 'win32';
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', shell, env: { ...process.env, ...env } });
  if (status !== 0) exitWithError(`Failed: ${commandLine}${error ? ` (${error.message})` : ''}`);
}

/**
 * Runs `program` with its output discarded.
 *
 * @param {string} program
 * @param {string[]} args
 * @returns {boolean} Whether it exited with code 0.
 */
export function canRunCommand(program, args) {
  return spawnSync(program, args, { stdio: 'ignore' }).status === 0;
}
