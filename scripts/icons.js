// `npm run icons`: regenerates the icons listed in tauri.conf.json from icons/icon.svg.

import { copyFileSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

import { runCommand } from './commands.js';

// `tauri icon` also generates dozens of mobile and app store icons, which are discarded with this directory.
using outputDirectory = mkdtempDisposableSync(join(tmpdir(), 'footnote-icons-'));
runCommand('npx', ['tauri', 'icon', 'icons/icon.svg', '--output', outputDirectory.path]);

const tauriConfig = JSON.parse(readFileSync('src-tauri/tauri.conf.json', 'utf8'));
for (const iconPath of tauriConfig.bundle.icon) {
  copyFileSync(join(outputDirectory.path, basename(iconPath)), join('src-tauri', iconPath));
}
