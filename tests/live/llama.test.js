// End-to-end test of the window against a real llama-server. It checks the protocol and not the quality of the answer.
// See docs/models.md.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { App, findFreePort } from '../support/app.js';
import { Desktop } from '../support/desktop.js';
import { MockServer } from '../support/mock-server.js';
import { waitUntil } from '../support/wait.js';

const { LLAMA_SERVER = 'llama-server', LLAMA_MODEL } = process.env;
const CONTEXT_TOKENS = 8192;
const ANSWER_TIMEOUT_MS = 240_000;

test('answers a question from the window through llama-server', async (t) => {
  assert.ok(LLAMA_MODEL, 'Set LLAMA_MODEL to the path of a GGUF file.');
  const desktop = await Desktop.start(t);
  const server = await MockServer.start(t);
  const port = await findFreePort();
  const llamaHost = `127.0.0.1:${port}`;
  const llamaArgs = ['--model', LLAMA_MODEL, '--port', `${port}`, '--ctx-size', `${CONTEXT_TOKENS}`, '--temp', '0'];
  desktop.spawnProcess(LLAMA_SERVER, llamaArgs);
  await waitUntil(async () => (await fetch(`http://${llamaHost}/health`)).ok);

  const app = await App.launch(desktop, {
    ...server.buildEnv({ hasModelKey: false }),
    FOOTNOTE_ONLY_HOSTS: `${server.host},${llamaHost}`,
    OLLAMA_BASE_URL: undefined,
    LLAMACPP_BASE_URL: `http://${llamaHost}/v1`,
  });
  await app.clickButton('Connect an AI');
  await app.clickButton('Use a model on this computer');
  await app.waitForText('dialog option:checked', /llama\.cpp/);
  await app.clickButton('Done');
  await app.submitQuestion('What is the capital of France?');
  await waitUntil(async () => (await app.getTexts('article .actions')).length > 0, ANSWER_TIMEOUT_MS);
  await app.saveScreenshot('llama');

  const [conversationId] = await app.listConversationIds();
  const [turn] = (await app.invokeCommand('get_conversation', { conversationId })).value.turns;
  t.diagnostic(JSON.stringify({ answer: await app.getTexts('.answer'), ms: turn.ms, ...turn.usage }));
  assert.ok(['answered', 'partial'].includes(turn.status), turn.error?.message);
  assert.equal((await app.getSettingsView()).settings.model.context, CONTEXT_TOKENS);
  assert.equal(turn.usage.cost_usd, 0);
  assert.ok(turn.usage.output_tokens > 0);
});
