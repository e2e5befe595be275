// `npm run protocol`: regenerates the UI's TypeScript types and IPC client from the Rust definitions.

import { runCommand } from './commands.js';

runCommand('cargo', ['test', '-p', 'footnote-protocol', '--test', 'typescript'], { WRITE_PROTOCOL: '1' });
