// Substring assertions. Unlike `assert.ok(text.includes(...))`, they print both values on failure.

import assert from 'node:assert/strict';

export function assertIncludes(text, ...substrings) {
  for (const substring of substrings) {
    if (!text.includes(substring)) assert.fail(`expected ${JSON.stringify(substring)} in:\n${text}`);
  }
}

export function assertExcludes(text, ...substrings) {
  for (const substring of substrings) {
    if (text.includes(substring)) assert.fail(`unexpected ${JSON.stringify(substring)} in:\n${text}`);
  }
}
