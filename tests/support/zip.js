// Reads the parts of an Office file.

import { readFileSync } from 'node:fs';
import { ZipBuffer } from 'node:zlib';

export function readZipText(path, entryName) {
  return new ZipBuffer(readFileSync(path)).get(entryName).contentSync().toString();
}
