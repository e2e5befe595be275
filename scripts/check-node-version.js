// Exits with instructions if Node is older than `engines.node` in package.json. Entry scripts import this first.
// Node links all imports before it runs any module, so those scripts must not import a new built-in by name.

import { readFileSync } from 'node:fs';

const { engines } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
const minMajorVersion = Number(engines.node.match(/\d+/)[0]);

if (parseInt(process.versions.node, 10) < minMajorVersion) {
  console.error(
    `Footnote needs Node.js ${minMajorVersion} or later, but this is ${process.version}. ` +
      'Install it from https://nodejs.org, then run this again.',
  );
  process.exit(1);
}
