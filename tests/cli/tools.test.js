// The run_python, weather, list_directory and write_file tools.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import { assertExcludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { sendJson } from '../support/http.js';
import { buildToolCall } from '../support/mock-server.js';

test('run_python sums all rows of a US or European CSV, and the total counts as calculated', async (t) => {
  const buildRows = (formatRow) => Array.from({ length: 5000 }, (_, index) => formatRow(`Crate ${index}`, index % 7));
  for (const lines of [
    ['Item,Price', ...buildRows((name, digit) => `${name},"$1,20${digit}.50"`)],
    ['Sales list;', '', 'Item;Price', ...buildRows((name, digit) => `${name};1.20${digit},50`)],
  ]) {
    const { server, cli } = await Cli.start(t);
    cli.writeFile('sales.csv', lines.join('\r\n'));
    server.setReplies(
      buildToolCall('run_python', { table: 'sales.csv', code: 'sum(row["Price"] for row in rows)' }),
      'They come to 6,017,495.',
    );
    const { claims } = await cli.askQuestion('Total?', '--attach', 'sales.csv', '--no-web');
    assert.match(server.getToolResults()[0].content, /all 5000 rows[^]*\n> 6017495/);
    assert.equal(claims[0].verdict, 'calculated');
  }
});

test('run_python reports error line numbers relative to the submitted code', async (t) => {
  const { cli } = await Cli.start(t);
  assert.match((await cli.runTool('run_python', { code: 'a = 1\nb = a / 0' })).stdout, /line 2,[^]*ZeroDivision/);
});

test('run_python imports every module that its description lists, and supports match and % formatting', async (t) => {
  const { cli } = await Cli.start(t);
  const promptUrl = new URL('../../src-tauri/crates/agent/prompts/run_python.txt', import.meta.url);
  const [, moduleNames] = readFileSync(promptUrl, 'utf8').match(/Imports only ([^.]+)\./);
  const code = `import ${moduleNames}\nmatch 3:\n  case 3: print("%.1f" % 1.5)`;
  assert.equal((await cli.runTool('run_python', { code })).stdout.trim(), '> 1.5');
});

test('run_python blocks file and socket access and limits memory and recursion', async (t) => {
  const { cli } = await Cli.start(t);
  cli.writeFile('diary.txt', 'quince');
  for (const [source, expectedError] of [
    ['print(open("diary.txt").read())', /Error/],
    ['import socket', /No module/],
    ['x = []\nwhile True: x.append("a" * 1000000 + str(len(x)))', /MemoryError/],
    ['def f(n): return f(n + 1)\nf(0)', /RecursionError/],
  ]) {
    const { code, stdout } = await cli.runTool('run_python', { code: source });
    assert.equal(code, 1, stdout);
    assert.match(stdout, expectedError);
    assertExcludes(stdout, 'quince');
  }
});

test('weather lists the candidates for an ambiguous location and attributes its source', async (t) => {
  const { server, cli } = await Cli.start(t);
  const locations = [
    { name: 'Tarn', admin1: 'East', country: 'Norland', population: 60, latitude: 60, longitude: 2 },
    { name: 'Tarn', admin1: 'West', country: 'Norland', population: 50, latitude: 50, longitude: 2 },
  ];
  server.routes['GET /v1/search'] = (_server, _request, response) => sendJson(response, 200, { results: locations });
  server.routes['GET /v1/forecast'] = (_server, { url }, response) =>
    sendJson(response, 200, {
      current: {
        time: '2027-01-04T12:00',
        // Derived from the latitude, so the value identifies the requested location.
        temperature_2m: url.searchParams.get('latitude') / 10,
        weather_code: 63,
        wind_speed_10m: 9,
      },
      daily: {
        time: ['2027-01-05'],
        weather_code: [71],
        temperature_2m_min: [-2],
        temperature_2m_max: [1],
        precipitation_sum: [4],
      },
    });
  server.setReplies(
    buildToolCall('weather', { place: 'Tarn' }),
    buildToolCall('weather', { place: 'tarn, west' }),
    'The temperature in Tarn is 5 °C, with rain [1].',
  );
  const { steps, claims, notices, conversation } = await cli.askQuestion('Weather in Tarn?');
  assert.match(steps[0].output, /could be "Tarn, East, Norland", "Tarn, West, Norland"/);
  assert.match(steps[1].output, /2027-01-05 \(Tuesday\) \| snow/);
  assert.equal(claims[0].verdict, 'found');
  assert.match(await cli.exportConversation(conversation), /Open-Meteo\.com \(CC BY 4\.0\)/);
  assert.match(notices[0], /https:\/\/open-meteo\.com\/.*https:\/\/creativecommons\.org\/licenses\/by\/4\.0\//);
});

test('weather asks the geocoder in the language of the place name', async (t) => {
  const { server, cli } = await Cli.start(t);
  const languages = [];
  server.routes['GET /v1/search'] = (_server, { url }, response) => {
    languages.push(url.searchParams.get('language'));
    sendJson(response, 200, { generationtime_ms: 0.4 });
  };
  for (const input of [{ place: 'Köln', language: 'de-DE' }, { place: 'Новосибирск' }, { place: 'La Paz' }]) {
    await cli.runTool('weather', input);
  }
  assert.deepEqual(languages, ['de', 'ru', 'en']);
});

test('list_directory is confined to attachments, and write_file is denied without a terminal', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('papers/old/a.txt', 'Alpha.');
  cli.writeFile('diary.txt', 'quince');
  const listCalls = ['.', 'old', cli.homeDirectory].map((path) => ['list_directory', { path }]);
  server.setReplies({ calls: [...listCalls, ['write_file', { path: 'b.txt', content: 'damson' }]] }, 'Done.');
  await cli.askQuestion('What is there?', '--attach', 'papers');

  const results = server.getToolResults();
  const errorFlags = results.map((result) => result.is_error);
  assert.deepEqual(errorFlags, [false, false, true, true]);
  assert.match(results[1].content, /papers\/old\/a\.txt/);
  assert.match(results[3].content, /did not approve/);
  assert.equal(existsSync(cli.resolvePath('papers/b.txt')), false);
});
