// Recompresses Debian packages with xz. Tauri supports only gzip, and xz output is about a third smaller.

import { globSync, mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { runCommand } from './commands.js';

/** @param {string} directory Its .deb files are overwritten. */
export function recompressDebs(directory) {
  for (const fileName of globSync('*.deb', { cwd: directory })) {
    using tempDirectory = mkdtempDisposableSync(join(tmpdir(), 'footnote-deb-'));
    const debPath = join(directory, fileName);
    const packageRoot = join(tempDirectory.path, 'root');
    runCommand('dpkg-deb', ['--raw-extract', debPath, packageRoot]);
    runCommand('dpkg-deb', ['--root-owner-group', '-Zxz', '--build', packageRoot, debPath]);
  }
}
