// `npm run test:rust`: prepares the checkout and runs the Rust tests, which need no test tools on any platform.

import './check-node-version.js';

import { prepareCheckout } from './prepare.js';
import { runRustTests } from './rust-tests.js';
import { APP_PACKAGES } from './system-packages.js';

prepareCheckout(APP_PACKAGES);
runRustTests();
