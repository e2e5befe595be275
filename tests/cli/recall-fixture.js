// Two conversations for the deletion tests: one about an attached file, and one that recalled that file.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';

import { buildToolCall } from '../support/mock-server.js';
import { buildFillerLines } from './site-fixture.js';

const FILE_NAME = 'lease of Brekkestad.txt';
const SENTENCE = 'The tenant owes three months of rent under contract medlar-8802';
/** Parts of the file's name and text. */
export const PRIVATE_TEXTS = ['Brekkestad', 'medlar-8802'];

/** Resolves to the conversation id. The file is removed afterwards. */
export async function askAboutPrivateFile(server, cli) {
  cli.writeFile(FILE_NAME, [...buildFillerLines(3), `${SENTENCE}.`].join('\n'));
  server.setReplies(buildToolCall('search_sources', { query: 'tenant rent' }), `${SENTENCE} [1].`);
  const { conversation } = await cli.askQuestion('What rent does the tenant owe?', '--attach', FILE_NAME, '--no-web');
  rmSync(cli.resolvePath(FILE_NAME));
  return conversation;
}

/** Resolves to the id of a conversation whose answer repeats the file's name and its sentence. */
export async function recallPrivateFile(server, cli) {
  server.setReplies(
    buildToolCall('recall', { query: 'tenant owe rent' }),
    `The tenant owes three months of rent [1]. ${FILE_NAME} says: ${SENTENCE}.`,
  );
  const { conversation, sources } = await cli.askQuestion('Did I look into arrears?');
  assert.equal(sources.length, 1, 'the file was not recalled');
  return conversation;
}
