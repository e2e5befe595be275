// Scans and photos, with the real OCR models.

import assert from 'node:assert/strict';
import { cpSync, globSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Cli, parseJsonLines } from '../support/cli.js';
import { buildPhoto, buildScannedPage, getOcrModelsDirectory } from '../support/ocr.js';
import { buildPdf } from '../support/pdf.js';
import { waitUntil } from '../support/wait.js';

const FARE_FACT = 'A season ticket for the ferry costs 640 crowns a year.';
const FARE_QUESTION = 'How much does a season ticket cost?';
const TYPED_FACT = 'The harbour board meets on the first Monday of each month.';
const MODELS_DIRECTORY = getOcrModelsDirectory();

async function startCli(t, { hasModels = true } = {}) {
  const { cli, server } = await Cli.start(t, { hasModelKey: false });
  if (hasModels) cli.env.FOOTNOTE_MODELS_DIR = MODELS_DIRECTORY;
  return { cli, server };
}

async function extractFile(cli, name, body) {
  cli.writeFile(name, body);
  const { stdout } = await cli.spawnMeasure('extract', [{ id: 1, path: name }]).completion;
  return parseJsonLines(stdout)[0];
}

test('reads a photo', async (t) => {
  const { cli } = await startCli(t);
  assert.equal((await extractFile(cli, 'photo.jpg', buildPhoto([FARE_FACT]))).text, `${FARE_FACT}\n`);
});

test('takes the characters from the YAML file if the recognizer has none, as in the download', async (t) => {
  const { cli } = await startCli(t);
  cli.env.FOOTNOTE_MODELS_DIR = cli.resolvePath('models');
  cpSync(MODELS_DIRECTORY, cli.env.FOOTNOTE_MODELS_DIR, { recursive: true });
  // The list is the last field of the model, under the metadata key `character`.
  const model = readFileSync(cli.resolvePath('models/PP-OCRv6_rec_small.onnx'));
  const characters = model.toString('utf8', model.lastIndexOf('!\n"\n#\n')).split('\n');
  model.write('unrelated', model.lastIndexOf('character'));
  cli.writeFile('models/PP-OCRv6_rec_small.onnx', model);
  const items = characters.map((character) => `  - '${character.replace("'", "''")}'\n`);
  const photo = buildPhoto([FARE_FACT]);
  assert.match((await extractFile(cli, 'photo.jpg', photo)).error, /PP-OCRv6_rec_small\.yml/);
  cli.writeFile('models/PP-OCRv6_rec_small.yml', `PostProcess:\n  character_dict:\n${items.join('')}`);
  assert.equal((await extractFile(cli, 'photo.jpg', photo)).text, `${FARE_FACT}\n`);
});

test('keeps the table rows of a skewed, a sideways and an upside-down page', async (t) => {
  const { cli } = await startCli(t);
  const rows = [
    ['Route of the ferry', 'Fare', 'Passengers'],
    ['North pier', '3.50', '41,200'],
    ['South pier', '12.75', '9,310'],
    ['West quay', '8.25', '1,284,500'],
  ];
  for (const angleDegrees of [4, 88, 181]) {
    const { text } = await extractFile(cli, 'scan.pdf', buildPdf([buildScannedPage(rows, angleDegrees)]));
    assert.equal(text, rows.map((row) => `${row.join(' | ')}\n`).join(''), `at ${angleDegrees} degrees`);
  }
});

test('joins the lines of a cell between ruling lines', async (t) => {
  const { cli } = await startCli(t);
  const drawText = (x, y, text) => `BT /F1 10 Tf ${x} ${y} Td (${text}) Tj ET`;
  const page = [
    '50 730 200 20 re 50 700 200 30 re 50 680 200 20 re 150 680 m 150 750 l S',
    ...[drawText(55, 736, 'Route'), drawText(155, 736, 'Passengers')],
    ...[drawText(55, 718, 'North pier to'), drawText(55, 706, 'Skerry Island'), drawText(155, 718, '41,200')],
    ...[drawText(55, 686, 'West quay'), drawText(155, 686, '9,310')],
  ];
  const { text } = await extractFile(cli, 'scan.pdf', buildPdf([buildScannedPage(page.join('\n'), -3)]));
  assert.equal(text, 'Route | Passengers\nNorth pier to Skerry Island | 41,200\nWest quay | 9,310\n');
});

test('reads a scanned page of a typed PDF after the download, and labels only its quotes', async (t) => {
  const { cli } = await startCli(t, { hasModels: false });
  cli.writeFile('docs/report.pdf', buildPdf([[TYPED_FACT], buildScannedPage([FARE_FACT])]));
  cli.writeFile('docs/photo.jpg', buildPhoto(['Bicycles travel free.']));
  const first = await cli.askQuestion('When does the harbour board meet?', '--attach', 'docs', '--no-web');
  assert.match(first.answer, /first Monday/);
  assert.match(first.notices.join(), /1 scanned page was not searched.*footnote-cli download ocr/);
  assert.match(first.unread[0].reason, /scanned or photographed.*footnote-cli download ocr/);

  cli.env.FOOTNOTE_MODELS_DIR = MODELS_DIRECTORY;
  const second = await cli.askQuestion(FARE_QUESTION, '--conversation', first.conversation, '--no-web');
  assert.partialDeepStrictEqual(second.claims[0].evidence[0], { quote: FARE_FACT, page: 2, is_recognized: true });
  assert.deepEqual(second.unread, []);
  const markdown = await cli.exportConversation(first.conversation, '--format', 'md');
  assert.match(markdown, /Page 1\.[^]*Page 2, recognised text\./);
});

test('resumes a stopped scan from its stored pages, and deletes them with the conversation', async (t) => {
  const { cli } = await startCli(t);
  const pages = [FARE_FACT, 'Bicycles travel free.', 'Dogs pay half.'].map((line) => buildScannedPage([line]));
  cli.writeFile('scan.pdf', buildPdf(pages));
  const findPageFiles = () => globSync('data/**/recognized-pages.jsonl', { cwd: cli.homeDirectory });
  const { child, completion } = cli.spawnCommand('ask', FARE_QUESTION, '--attach', 'scan.pdf', '--no-web', '--json');
  await waitUntil(() => findPageFiles().some((path) => cli.readFile(path).includes('640')));
  child.kill('SIGINT');
  const { conversation, status } = JSON.parse((await completion).stdout);
  assert.equal(status, 'stopped');

  // Only a run that takes page 1 from the store can find this figure.
  const [pageFile] = findPageFiles();
  cli.writeFile(pageFile, cli.readFile(pageFile).replace('640', '777'));
  const result = await cli.runCommand('ask', FARE_QUESTION, '--conversation', conversation, '--no-web');
  assert.match(result.stdout, /777 crowns/);
  assert.match(result.stderr, /Recognising the text of scan\.pdf, page 3 of 3/);
  assert.deepEqual(findPageFiles(), []);

  await cli.runCommand('delete', conversation);
  assert.ok(!cli.readAllFiles().includes('Dogs pay half'));
});

test('names the cause and the next step for an image that it cannot read', async (t) => {
  const { cli } = await startCli(t);
  const heic = Buffer.from('\0\0\0\x18ftypheic\0\0\0\0mif1heic\0\0\0\x08meta', 'latin1');
  assert.match((await extractFile(cli, 'photo.heic', heic)).error, /cannot open \(HEIC\)\. Save it as JPEG/);
  assert.match((await extractFile(cli, 'blank.jpg', buildPhoto([]))).error, /No legible text/);
  const photo = buildPhoto([FARE_FACT]);
  assert.match((await extractFile(cli, 'truncated.jpg', photo.subarray(0, 100))).error, /damaged/);

  cli.env.FOOTNOTE_MODELS_DIR = cli.resolvePath('models');
  for (const kind of ['det', 'rec']) cli.writeFile(`models/PP-OCRv6_${kind}_small.onnx`, 'not a model');
  assert.match((await extractFile(cli, 'photo.jpg', photo)).error, /PP-OCRv6_det_small\.onnx.*download it again/);
});

test('downloads only from an allowed host, and installs no file with another digest', async (t) => {
  const { cli, server } = await startCli(t, { hasModels: false });
  cli.env.HF_ENDPOINT = 'http://127.0.0.1:1';
  assert.match((await cli.runCommand('download', 'ocr')).stderr, /FOOTNOTE_ONLY_HOSTS/);

  cli.env.HF_ENDPOINT = `${server.url}/mirror/`;
  const revision = 'b8f84f0b80c529de40b4fbb3544b84fa7233a513';
  server.setPage(`/mirror/PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/${revision}/inference.yml`, {
    body: 'Sign in first',
  });
  const { code, stderr } = await cli.runCommand('download', 'ocr');
  assert.equal(code, 1);
  assert.match(stderr, /not the expected file/);
  assert.deepEqual(globSync('data/models/*', { cwd: cli.homeDirectory }), []);

  cli.env.FOOTNOTE_MODELS_DIR = MODELS_DIRECTORY;
  assert.partialDeepStrictEqual(await cli.runCommand('download', 'ocr'), {
    code: 0,
    stderr: `Text recognition is installed in ${MODELS_DIRECTORY}\n`,
  });
});
