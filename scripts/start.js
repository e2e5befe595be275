// `npm start` and `npm run dev`: prepare the checkout, then build and launch Footnote. Arguments are passed to Cargo.

import './check-node-version.js';

import { runCommand } from './commands.js';
import { prepareCheckout } from './prepare.js';
import { APP_PACKAGES } from './system-packages.js';

const cargoArgs = process.argv.slice(2);

prepareCheckout(APP_PACKAGES);
console.log('\nThe first build can take a quarter of an hour. Later starts take seconds.');
// `--package` would resolve different features from `npm test` and recompile the dependencies.
runCommand('cargo', ['run', '--bin', 'footnote', ...cargoArgs]);
