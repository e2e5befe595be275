// Generates a large history by copying one real conversation's recovery file with random text.

import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';

import { createRandom } from './random.js';

/** Each line of a recovery file is `CRC32<tab>KEY<tab>JSON`, with the checksum in hexadecimal. */
const CHECKSUM_LENGTH = 8;
const EMBEDDING_DIMENSIONS = 384;
const ANSWER_WORD_COUNT = 200;

/** Writes `cloneCount` copies of the conversation `sourceId`, each with its own id, title, memory and embedding. */
export function cloneConversation(dataDirectory, sourceId, cloneCount) {
  const recoveryDirectory = join(dataDirectory, 'history/recovery');
  const randomInt = createRandom(5);
  // The nested call skews the distribution, so that some words are frequent and most are rare.
  const generateWord = () => (randomInt(randomInt(40_000) + 1) + 50_000).toString(36);
  const sourceRecords = readFileSync(join(recoveryDirectory, `${sourceId}.txt`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.slice(CHECKSUM_LENGTH + 1));
  const sourcesDirectory = join(dataDirectory, 'sources');
  const objectList = readFileSync(join(sourcesDirectory, 'owners', sourceId), 'utf8');
  const objectIds = objectList.trim().split('\n');

  function randomizeRecord(record, topic) {
    if (record.startsWith('key/')) return `key/\t"${randomBytes(32).toString('hex')}"`;
    if (record.startsWith('row/')) return record.replace('"title":"', `"title":"${topic} `);
    if (!record.startsWith('memo/')) return record;
    const [key, json] = record.split('\t');
    const [memory] = JSON.parse(json);
    const answer = Array.from({ length: ANSWER_WORD_COUNT }, generateWord).join(' ');
    const embedding = Array.from({ length: EMBEDDING_DIMENSIONS }, () => randomInt(21) - 10);
    return `${key}\t${JSON.stringify([{ ...memory, question: topic, answer }, embedding])}`;
  }

  for (let index = 0; index < cloneCount; index++) {
    const cloneId = randomUUID().replaceAll('-', '');
    const topic = `${generateWord()} ${generateWord()}`;
    const lines = sourceRecords.map((sourceRecord) => {
      const record = randomizeRecord(sourceRecord.replaceAll(sourceId, cloneId), topic);
      return `${crc32(record).toString(16).padStart(CHECKSUM_LENGTH, '0')}\t${record}\n`;
    });
    writeFileSync(join(recoveryDirectory, `${cloneId}.txt`), lines.join(''));
    writeFileSync(join(sourcesDirectory, 'owners', cloneId), objectList);
    for (const id of objectIds)
      writeFileSync(join(sourcesDirectory, 'objects', id.slice(0, 2), id, `${cloneId}.ref`), '');
  }
  // This flag makes the next start import the new recovery files into sled.
  writeFileSync(join(dataDirectory, 'history/stale'), '');
}
