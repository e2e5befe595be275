// Projects in the window: their names, their files and consent for them, and the list of files with their states.

import assert from 'node:assert/strict';
import { globSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { KEYS } from '../support/app.js';
import { buildPdf } from '../support/pdf.js';
import { waitUntil } from '../support/wait.js';
import { startApp } from './app-fixture.js';

const NAME_INPUT = '[aria-label="Project name"]';
const PROJECT_CHIPS = '[aria-label="Added to this project"] li';
const CONVERSATION_CHIPS = '[aria-label="Attached to this conversation"] li';
const CARD_NAMES = '[aria-label="What would be sent"] li';
const FILE_NAMES = '.file-rows bdi';

async function createProject(app, name) {
  await app.clickButton('New project');
  await app.typeText(NAME_INPUT, name + KEYS.enter);
  await app.waitForTexts('main h1', [name.trim()]);
}

async function addFile({ app, desktop }, name, text) {
  await app.clickButton('Add files');
  await desktop.submitFileDialog('Choose files', desktop.writeFile(name, text));
  await app.waitForText(PROJECT_CHIPS, new RegExp(name));
}

async function removeFile(app, name) {
  await app.clickElement(`[aria-label="Remove ${name} from this project"]`);
  await app.clickButton('Remove it');
  await app.waitForCount('dialog', 0);
}

function dropDirectory({ app, desktop }, name) {
  const isDropTargetVisible = async () => /Drop files/.test((await app.getTexts('.drop-target')).join());
  return desktop.dragAndDropFiles([join(desktop.homeDirectory, name)], isDropTargetVisible);
}

async function auditScreen(app, screenName) {
  await app.saveScreenshot(`project-${screenName}`);
  assert.deepEqual(await app.findAccessibilityViolations(), [], screenName);
}

/** The files under `directory` whose content matches `pattern`. */
function findMatchingFiles(directory, pattern) {
  const paths = globSync(join(directory, '**')).filter((path) => statSync(path).isFile());
  return paths.filter((path) => pattern.test(readFileSync(path, 'latin1')));
}

test('creates, renames and dissolves a project, and leaves nothing of its unused files', async (t) => {
  const fixture = await startApp(t, { hasModelKey: false });
  const { app, desktop } = fixture;
  await createProject(app, '  Loquat ');
  await auditScreen(app, 'empty');
  await app.clickButton('New project');
  await desktop.pressKeys('Return');
  await app.waitForText('dialog [role="alert"]', /needs a name/);
  await app.typeText(NAME_INPUT, `LOQUAT${KEYS.enter}`);
  await app.waitForText('dialog [role="alert"]', /already a project called “Loquat”/);
  await auditScreen(app, 'name');
  await desktop.pressKeys('Escape');
  await app.waitForCount('dialog', 0);

  await addFile(fixture, 'fares.txt', 'Dogs travel at half price on weekdays.');
  await app.clickButton('Ask in this project');
  await app.clickElement('[role="switch"]');
  await app.submitQuestion('Dogs?');
  await app.waitForText('.answer', /half price/);
  await app.waitForTurnEnd();
  await app.clickElement('nav h2 button');
  await app.clickButton('Rename');
  await app.waitForText(`dialog:has(${NAME_INPUT}:focus)`);
  await desktop.typeText('Mulberry');
  await desktop.pressKeys('Return');
  await app.waitForText('.conversation-list', /^Mulberry\s+Dogs/);
  await addFile(fixture, 'quince.txt', 'The spare key is under the medlar tree.');
  await app.waitForText('.reading-status', /2 files read/);
  assert.notDeepEqual(findMatchingFiles(desktop.dataDirectory, /medlar/), []);

  await app.clickButton('Dissolve');
  await auditScreen(app, 'dissolve');
  await app.clickButton('Dissolve the project');
  await app.waitForText('.toast', /Project dissolved/);
  await app.waitForText('.conversation-list', /^Today\s+Dogs/);
  assert.deepEqual(findMatchingFiles(desktop.dataDirectory, /Loquat|Mulberry|quince|medlar/), []);
  await app.clickElement('nav li button', 'Dogs');
  await app.waitForTexts(CONVERSATION_CHIPS, ['fares.txt']);
});

test('asks for consent for each file of a project, and stops using a removed one', async (t) => {
  const fixture = await startApp(t);
  const { app, server } = fixture;
  server.setReplies('I cannot tell from what I have.');
  await createProject(app, 'House');
  await addFile(fixture, 'diary.txt', 'The spare key is under the medlar tree.');
  await app.clickButton('Ask in this project');
  await app.submitQuestion('Where is the spare key?');
  await app.waitForTexts(CARD_NAMES, ['diary.txt']);
  await app.clickButton('Don’t send');
  await app.waitForTurnEnd();

  await app.clickElement('nav h2 button');
  await addFile(fixture, 'menu.txt', 'The soup of the day is parsnip.');
  await app.clickElement('nav li button', 'Where');
  await app.submitQuestion('Which soup is there?');
  await app.waitForTexts(CARD_NAMES, ['menu.txt']);
  await app.clickElement('nav h2 button');
  await removeFile(app, 'menu.txt');
  await app.waitForText('.toast', /“Where is the spare key\?” is still working/);
  await app.clickElement('nav li button', 'Where');
  await app.clickButton('Send');
  await app.waitForTurnEnd(2);
  assert.match(server.getModelRequestJson(), /parsnip/);

  await app.clickElement('nav h2 button');
  await app.clickElement('[aria-label="Remove menu.txt from this project"]');
  await auditScreen(app, 'remove');
  await app.clickButton('Cancel');
  await app.waitForCount('dialog', 0);
  await app.waitForTexts(PROJECT_CHIPS, ['diary.txt', 'menu.txt']);
  await removeFile(app, 'menu.txt');
  await app.waitForText('.toast', /Removed “menu\.txt”/);
  await app.waitForTexts(FILE_NAMES, ['diary.txt']);
  await app.clickElement('nav li button', 'Where');
  await app.submitQuestion('Is the soup hot?');
  await app.waitForTurnEnd(3);
  await app.waitForTexts(CONVERSATION_CHIPS, ['House']);
  await auditScreen(app, 'conversation');
  assert.doesNotMatch(server.getModelRequestJson(), /parsnip|menu\.txt/);
  assert.doesNotMatch(JSON.stringify(server.modelRequests), /medlar|diary/);
});

test('explains a rejected directory, and asks again for a refused one', async (t) => {
  const fixture = await startApp(t);
  const { app, desktop, server } = fixture;
  server.setReplies('I cannot tell from what I have.');
  mkdirSync(join(desktop.homeDirectory, 'Blank'));
  desktop.writeFile('Papers/Old/...And more.txt', 'The spare key is under the medlar tree.');
  desktop.writeFile('Papers/scan.pdf', buildPdf([null]));
  desktop.writeFile('Papers/song.mp3', 'x');
  await createProject(app, 'House');
  await app.clickButton('Add a folder');
  await desktop.submitFileDialog('Choose a folder', join(desktop.homeDirectory, 'Blank'));
  await app.waitForText('.toast', /“Blank” holds no/);
  await dropDirectory(fixture, 'Papers');
  await app.waitForText('.reading-status', /1 file read/);
  await app.clickButton('Add a folder');
  await desktop.submitFileDialog('Choose a folder', join(desktop.homeDirectory, 'Papers/Old'));
  await app.waitForText('.toast', /“Old” is inside “Papers”/);

  await app.clickButton('Ask in this project');
  await app.waitForCount('[aria-label="Examples"] li', 1);
  await app.submitQuestion('Where is the spare key?');
  await app.waitForText(CARD_NAMES, /Papers\s*\(folder\)/);
  await auditScreen(app, 'consent');
  await app.clickButton('Don’t send');
  await app.waitForTurnEnd();
  await auditScreen(app, 'withheld');
  await app.clickButton('Allow it and ask again…');
  await app.waitForText('.prompt', /added later/);
  assert.doesNotMatch(JSON.stringify(server.modelRequests), /medlar/);
  await app.clickButton('Send');
  await app.waitForTurnEnd(2);
  assert.match(server.getModelRequestJson(), /medlar/);
  await app.waitForText('article', /Not read: 2 files/);
  await app.clickButton('See why');
  await app.waitForCount('[aria-label="Could not be read"]:focus', 1);
  await auditScreen(app, 'not-read');
});

test('lists, filters and pages the files of a dropped directory, and follows changes', async (t) => {
  const fixture = await startApp(t, { hasModelKey: false });
  const { app, desktop } = fixture;
  const paths = Array.from({ length: 230 }, (_, index) =>
    desktop.writeFile(`Papers/Minutes/meeting ${1000 + index}.txt`, `The board met for the ${index}th time.`),
  );
  desktop.writeFile('Papers/A scan.pdf', buildPdf([null]));
  await createProject(app, 'Harbour board');
  await dropDirectory(fixture, 'Papers');
  await app.waitForText('.reading-status', /230 files read\. 1 could not be/);
  await app.waitForCount(FILE_NAMES, 100);
  await app.clickButton('Next');
  await app.clickButton('Next');
  await app.waitForText('.pager', /201 to 231 of 231 files/);
  await app.typeText('[aria-label="Find a file by name"]', 'ING 1007');
  await app.waitForTexts(FILE_NAMES, ['Papers/Minutes/meeting 1007.txt']);

  rmSync(paths[7]);
  await app.clickButton('Check again');
  await app.waitForTexts('.file-rows .state', ['Missing']);
  await app.waitForText('.reading-status', /229 files read\. 1 could not be read\. 1 missing\./);
  await app.typeText('[aria-label="Find a file by name"]', KEYS.backspace.repeat(8));
  await app.waitForCount(FILE_NAMES, 100);
  await auditScreen(app, 'files-light');
  await app.clickButton('Unreadable');
  await app.waitForText('.file-rows', /^Papers\/A scan\.pdf\s+Unreadable\s+.*scanned/);
  await app.evaluateInPage(() => void (document.documentElement.dataset.theme = 'dark'));
  await auditScreen(app, 'files-dark');
});

test('stops reading, stays stopped when the focus returns, and goes on at Continue reading', async (t) => {
  const fixture = await startApp(t, { hasModelKey: false });
  const { app, desktop } = fixture;
  const pageLines = Array.from({ length: 30 }, (_, index) => `Sailing ${index} leaves from the north quay.`);
  desktop.writeFile('Papers/long.pdf', buildPdf(Array.from({ length: 4000 }, () => pageLines)));
  await createProject(app, 'Timetables');
  await dropDirectory(fixture, 'Papers');
  await app.waitForText('.reading-status', /Reading: 0 of 1 file/);
  await auditScreen(app, 'reading');
  await app.clickButton('Stop');
  await app.waitForText('.reading-status', /1 file still to read/);
  await desktop.focusWindow('Files');
  await desktop.focusWindow('Footnote');
  await app.waitForRender();
  await app.waitForTexts('.file-rows .state', ['Not read yet']);
  await app.clickButton('Continue reading');
  await app.waitForText('.reading-status', /Reading|1 file read/);
});

test('opens the file list of a directory that is attached to a conversation', async (t) => {
  const fixture = await startApp(t, { hasModelKey: false });
  const { app, desktop } = fixture;
  desktop.writeFile('Papers/fares.txt', 'Dogs travel at half price on weekdays.');
  desktop.writeFile('Papers/scan.pdf', buildPdf([null]));
  await dropDirectory(fixture, 'Papers');
  await app.clickElement('[role="switch"]');
  await app.submitQuestion('Dogs?');
  await app.waitForTurnEnd();
  await app.clickElement(`${CONVERSATION_CHIPS} button`, 'Papers');
  await app.waitForText('dialog .file-rows', /fares\.txt\s+Read/);
  await app.waitForText('dialog .file-rows', /scan\.pdf\s+Unreadable/);
  await auditScreen(app, 'dialog');
  await desktop.pressKeys('Escape');
  await waitUntil(() => app.evaluateInPage(() => document.activeElement.innerText === 'Papers'));
});
