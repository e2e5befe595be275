// `npm run package`: prepares the checkout and builds this platform's installer in <target directory>/release/bundle.

import { join } from 'node:path';

import { runCommand } from './commands.js';
import { prepareCheckout } from './prepare.js';
import { recompressDebs } from './recompress-deb.js';
import { APP_PACKAGES } from './system-packages.js';
import { getTargetDirectory } from './target-directory.js';

const BUNDLE_FORMAT_BY_PLATFORM = { linux: 'deb', darwin: 'dmg', win32: 'nsis' };

prepareCheckout(APP_PACKAGES);
runCommand('npx', ['tauri', 'build', '--bundles', BUNDLE_FORMAT_BY_PLATFORM[process.platform]]);
if (process.platform === 'linux') recompressDebs(join(getTargetDirectory(), 'release/bundle/deb'));
