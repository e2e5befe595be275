// Drives the real application window through WebKitWebDriver. Actions and `waitFor` methods poll until they succeed.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';

import { getBinaryPath } from './binaries.js';
import { TEST_TIMEOUT_MS, waitUntil } from './wait.js';

/** WebDriver's code points for special keys. */
export const KEYS = {
  backspace: '\uE003',
  enter: '\uE007',
  escape: '\uE00C',
  tab: '\uE004',
  shift: '\uE008',
  releaseModifiers: '\uE000',
};
export const QUESTION_INPUT = 'main textarea';
export const SCREENSHOT_DIRECTORY = join(import.meta.dirname, '../screenshots');

export async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export class App {
  #desktop;
  #driverProcess;
  #baseUrl;

  /** Launches Footnote on `desktop`, with `env` added to the desktop's environment. */
  static async launch(desktop, env) {
    const app = new App();
    const port = await findFreePort();
    app.#desktop = desktop;
    app.#baseUrl = `http://127.0.0.1:${port}`;
    app.#driverProcess = desktop.spawnProcess('WebKitWebDriver', [`--port=${port}`], {
      env: { ...env, TAURI_WEBVIEW_AUTOMATION: 'true' },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    app.#driverProcess.stdout.resume();

    await waitUntil(() => app.#sendRequest('GET', '/status'));
    const alwaysMatch = { 'webkitgtk:browserOptions': { binary: getBinaryPath('footnote'), args: [] } };
    const { sessionId } = await app.#sendRequest('POST', '/session', { capabilities: { alwaysMatch } });
    app.#baseUrl += `/session/${sessionId}`;
    await app.waitForText('main');
    await desktop.focusWindow('Footnote');
    return app;
  }

  /** Sends SIGKILL, so no shutdown code runs, and resolves when the app has released its files. */
  async killProcess() {
    // The app inherits the driver's stdout, so `close` is emitted only after both have exited.
    await Promise.all([
      once(this.#driverProcess, 'close'),
      this.#desktop.killProcessGroup(this.#driverProcess, 'SIGKILL'),
    ]);
  }

  /** Calls `pageFunction(...args)` in the page. It may be async. It is serialized, so it cannot capture variables. */
  evaluateInPage(pageFunction, ...args) {
    return this.#sendRequest('POST', '/execute/sync', { script: `return (${pageFunction})(...arguments)`, args });
  }

  /** The current visible text of each element that matches `selector`. Does not wait. */
  getTexts(selector) {
    const readTexts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.innerText.trim());
    return this.evaluateInPage(readTexts, selector);
  }

  /** Waits for an element that matches `selector` and whose text matches `pattern`. Resolves to that text. */
  waitForText(selector, pattern = /./) {
    return waitUntil(async () => {
      const texts = await this.getTexts(selector);
      const matchingText = texts.find((text) => pattern.test(text));
      if (!matchingText) throw new Error(`no text of ${selector} matches ${pattern}: ${JSON.stringify(texts)}`);
      return matchingText;
    });
  }

  /** Waits until the elements that match `selector` have exactly `expectedTexts`. */
  async waitForTexts(selector, expectedTexts) {
    await waitUntil(async () => {
      assert.deepEqual(await this.getTexts(selector), expectedTexts);
      return true;
    });
  }

  async waitForCount(selector, expectedCount) {
    await waitUntil(async () => {
      const { length } = await this.getTexts(selector);
      assert.equal(length, expectedCount, `expected ${expectedCount} matches of ${selector}, got ${length}`);
      return true;
    });
  }

  /** Waits until turn `turnNumber` (1-based) of the open conversation has ended. */
  async waitForTurnEnd(turnNumber = 1) {
    await this.waitForText(`article:nth-child(${turnNumber}) .actions`);
  }

  /** Waits until `pageFunction(...args)` returns a truthy value in the page. Resolves to that value. */
  waitInPage(pageFunction, ...args) {
    return waitUntil(async () => {
      const result = await this.evaluateInPage(pageFunction, ...args);
      if (!result) throw new Error(`page function returned ${result}: ${pageFunction}`);
      return result;
    });
  }

  /** Waits for three animation frames, by which time pending scroll and resize callbacks have run. */
  async waitForRender() {
    await this.evaluateInPage(async () => {
      for (let frameIndex = 0; frameIndex < 3; frameIndex++) await new Promise(requestAnimationFrame);
    });
  }

  /**
   * Records every text of `selector` from now on, for transient states that polling could miss.
   * Resolves to a function that resolves to the distinct texts so far.
   */
  async recordTexts(selector) {
    await this.evaluateInPage((selector) => {
      const texts = new Set();
      (window.recordedTexts ??= {})[selector] = texts;
      const collectTexts = () => document.querySelectorAll(selector).forEach((element) => texts.add(element.innerText));
      new MutationObserver(collectTexts).observe(document.body, {
        subtree: true,
        childList: true,
        characterData: true,
      });
    }, selector);
    return () => this.evaluateInPage((selector) => [...window.recordedTexts[selector]], selector);
  }

  /** Clicks the last enabled element that matches `selector` and whose text starts with `textPrefix`. */
  clickElement(selector, textPrefix = '') {
    return this.#performAction('click', selector, textPrefix, {});
  }

  clickButton(textPrefix) {
    return this.clickElement('button', textPrefix);
  }

  typeText(selector, text) {
    return this.#performAction('value', selector, '', { text });
  }

  submitQuestion(question) {
    return this.typeText(QUESTION_INPUT, question + KEYS.enter);
  }

  /** The value of the question input. */
  getDraft() {
    return this.evaluateInPage((selector) => document.querySelector(selector).value, QUESTION_INPUT);
  }

  async waitForDraft(expectedDraft) {
    await waitUntil(async () => {
      assert.equal(await this.getDraft(), expectedDraft);
      return true;
    });
  }

  /** Whether the red channel of the page background is below half intensity. */
  isDarkTheme() {
    return this.evaluateInPage(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128);
  }

  /** Invokes a Tauri IPC command from the page. Resolves to `{value}` or `{error}`. */
  invokeCommand(command, args) {
    const invokeInPage = (command, args) =>
      window.__TAURI_INTERNALS__.invoke(command, args).then(
        (value) => ({ value }),
        (error) => ({ error }),
      );
    return this.evaluateInPage(invokeInPage, command, args);
  }

  async getSettingsView() {
    const { value } = await this.invokeCommand('get_settings');
    return value;
  }

  /** The ids of the newest `limit` conversations. */
  async listConversationIds(limit = 10) {
    const { value } = await this.invokeCommand('list_conversations', { query: '', limit });
    return value.summaries.map(({ id }) => id);
  }

  /** Runs axe-core on the current screen. Resolves to one `rule: element` string for each violation. */
  async findAccessibilityViolations() {
    const axeSource = readFileSync(new URL(import.meta.resolve('axe-core/axe.min.js')), 'utf8');
    await this.#sendRequest('POST', '/execute/sync', { script: `if (!window.axe) { ${axeSource} }`, args: [] });
    return this.evaluateInPage(async () => {
      const { violations } = await window.axe.run();
      return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 100)}`));
    });
  }

  async saveScreenshot(name) {
    // The driver waits for the next paint, which a static page never does, so an invisible animation forces repaints.
    await this.evaluateInPage(async () => {
      window.repaintAnimation = document.body.animate(
        { boxShadow: ['0 0 transparent', '0 0 9px transparent'] },
        { duration: 99, iterations: Infinity },
      );
      await document.fonts.ready;
    });
    // The painted frame can lag behind the DOM.
    await this.waitForRender();
    mkdirSync(SCREENSHOT_DIRECTORY, { recursive: true });
    writeFileSync(join(SCREENSHOT_DIRECTORY, `${name}.png`), await this.#sendRequest('GET', '/screenshot'), 'base64');
    await this.evaluateInPage(() => window.repaintAnimation.cancel());
  }

  /** `action` is the last path segment of a WebDriver element endpoint. */
  async #performAction(action, selector, textPrefix, body) {
    const findElement = (selector, textPrefix) =>
      [...document.querySelectorAll(selector)].findLast(
        (element) => !element.disabled && element.innerText.trim().startsWith(textPrefix),
      );
    await waitUntil(async () => {
      const reference = await this.evaluateInPage(findElement, selector, textPrefix);
      const [elementId] = Object.values(reference ?? {});
      if (!elementId) throw new Error(`no enabled element matches ${selector} with text prefix "${textPrefix}"`);
      try {
        await this.#sendRequest('POST', `/element/${elementId}/${action}`, body);
      } catch (error) {
        // WebKitWebDriver does not scroll to an element that is outside a dialog's scroll area.
        await this.evaluateInPage((element) => element.scrollIntoView({ block: 'center' }), reference);
        throw error;
      }
      return true;
    });
  }

  async #sendRequest(method, path, body) {
    const signal = AbortSignal.timeout(TEST_TIMEOUT_MS);
    const response = await fetch(this.#baseUrl + path, { method, body: body && JSON.stringify(body), signal });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }
}
