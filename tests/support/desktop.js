// An isolated Linux desktop session for one test: X server, D-Bus session bus, unlocked keychain, home directory and a
// mock browser.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

import { TEST_TIMEOUT_MS, waitUntil } from './wait.js';

const PIPE_STDIN = ['pipe', 'ignore', 'ignore'];
const PIPE_STDOUT = ['ignore', 'pipe', 'ignore'];

/** The config has no service directories, so the bus cannot activate a program that the test did not start. */
const buildBusConfig = (socketPath) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socketPath}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

const DRAG_SOURCE_SCRIPT = `
import gi, sys
gi.require_version('Gtk', '3.0')
gi.require_version('Gdk', '3.0')
from gi.repository import Gdk, Gtk
button = Gtk.Button(label='Files')
button.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
button.drag_source_add_uri_targets()
button.connect('drag-data-get', lambda _button, _context, data, *_: data.set_uris(sys.argv[1:]))
Gtk.Window(title='Files', child=button).show_all()
Gtk.main()`;

async function readFirstLine(child) {
  for await (const line of createInterface(child.stdout)) return line;
  throw new Error(`${child.spawnfile} closed stdout without printing a line`);
}

export class Desktop {
  homeDirectory = mkdtempSync(join(tmpdir(), 'footnote-'));
  dataDirectory = join(this.homeDirectory, 'footnote');
  preferencesPath = join(this.dataDirectory, 'window.json');
  /** Inherits only PATH, so that the developer's API keys, proxy and display cannot affect a test. */
  env = {
    PATH: [join(this.homeDirectory, 'bin'), process.env.PATH].join(delimiter),
    HOME: this.homeDirectory,
    LANG: 'C.UTF-8',
    XDG_RUNTIME_DIR: join(this.homeDirectory, 'run'),
    NO_AT_BRIDGE: '1',
    // Disables the discovery of real printers.
    GTK_PRINT_BACKENDS: 'file',
    FOOTNOTE_DATA_DIR: this.dataDirectory,
  };
  #children = [];
  #browserLogPath = join(this.homeDirectory, 'browser.log');

  /** Starts a session that is shut down when the test `t` ends. */
  static async start(t, { hasKeychain = true } = {}) {
    const desktop = new Desktop();
    // The children run in their own process groups, so they do not receive the terminal's SIGINT.
    const handleSignal = () => desktop.#shutDown().finally(() => process.exit(1));
    process.on('SIGINT', handleSignal).on('SIGTERM', handleSignal);
    t.after(() => desktop.#shutDown().finally(() => process.off('SIGINT', handleSignal).off('SIGTERM', handleSignal)));
    desktop.#installMockBrowser();
    await Promise.all([desktop.#startXServer(), desktop.#startBus()]);
    if (hasKeychain) await desktop.#startKeychain();
    return desktop;
  }

  /** Starts `program` in a new process group, which is killed on shutdown if it is still running. */
  spawnProcess(program, args, { env = {}, stdio = 'ignore' } = {}) {
    const child = spawn(program, args, {
      env: { ...this.env, ...env },
      cwd: this.homeDirectory,
      stdio,
      detached: true,
    });
    this.#children.push(child);
    return child;
  }

  /** Sends `signal` to the process group of a `spawnProcess` child, and waits for that child to exit. */
  async killProcessGroup(child, signal = 'SIGTERM') {
    if (!child.pid || child.exitCode !== null || child.signalCode !== null) return;
    process.kill(-child.pid, signal);
    await once(child, 'exit');
  }

  /** Runs `program` to completion and resolves to its stdout. */
  async runCommand(program, ...args) {
    const { stdout } = await promisify(execFile)(program, args, { env: this.env, timeout: TEST_TIMEOUT_MS });
    return stdout;
  }

  /** Sends native key presses, in xdotool's notation, to the focused window. */
  async pressKeys(...keys) {
    await this.runCommand('xdotool', 'key', ...keys);
  }

  async typeText(text) {
    await this.runCommand('xdotool', 'type', text);
  }

  /** Writes a file at `relativePath` in the home directory and returns its absolute path. */
  writeFile(relativePath, content) {
    const path = join(this.homeDirectory, relativePath);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Waits until the saved preference `name` equals `expectedValue`, or is truthy if that is omitted. */
  async waitForPreference(name, expectedValue) {
    await waitUntil(() => {
      const value = JSON.parse(readFileSync(this.preferencesPath, 'utf8'))[name];
      return expectedValue === undefined ? value : value === expectedValue;
    });
  }

  /** The URLs and paths passed to `xdg-open` so far. */
  readOpenedUrls() {
    return readFileSync(this.#browserLogPath, 'utf8').split('\n').filter(Boolean);
  }

  async waitForOpenedUrls() {
    await waitUntil(() => this.readOpenedUrls().length > 0);
    return this.readOpenedUrls();
  }

  readClipboard() {
    return this.runCommand('xclip', '-selection', 'clipboard', '-out');
  }

  async writeClipboard(text) {
    this.spawnProcess('xclip', ['-selection', 'clipboard', '-quiet'], { stdio: PIPE_STDIN }).stdin.end(text);
    await waitUntil(async () => (await this.readClipboard()) === text);
  }

  /** Resolves to Footnote's keychain entry for `username`, or to null if there is none. */
  async readSecret(username) {
    try {
      return await this.runCommand('secret-tool', 'lookup', 'service', 'Footnote', 'username', username);
    } catch (error) {
      if (error.code === 1 && !error.stderr) return null;
      throw error;
    }
  }

  /** Searches the home directory recursively and returns relative paths. */
  findFilesContaining(text) {
    return readdirSync(this.homeDirectory, { recursive: true }).filter((relativePath) => {
      const path = join(this.homeDirectory, relativePath);
      return statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text);
    });
  }

  /** Waits for the native window `title` and gives it the keyboard focus, since no window manager is running. */
  async focusWindow(title) {
    const windowId = await waitUntil(() => this.#findWindow(title));
    await this.runCommand('xdotool', 'windowfocus', '--sync', windowId);
  }

  /** Returns a function that returns dbus-monitor's log of all notifications since this call. */
  async monitorNotifications() {
    let log = '';
    const monitor = this.spawnProcess('dbus-monitor', ['interface=org.freedesktop.Notifications'], {
      stdio: PIPE_STDOUT,
    });
    monitor.stdout.on('data', (chunk) => (log += chunk));
    // A connection loses its bus name when it becomes a monitor.
    await waitUntil(() => log.includes('NameLost'));
    return () => log;
  }

  /** Opens and focuses a small window of another process, which is a drag source for `dragPaths`. */
  async openOtherWindow(dragPaths = []) {
    const fileUrls = dragPaths.map((path) => pathToFileURL(path).href);
    this.spawnProcess('/usr/bin/python3', ['-c', DRAG_SOURCE_SCRIPT, ...fileUrls]);
    await this.focusWindow('Files');
  }

  /** Drags `paths` from another window over Footnote, and drops them once `isDropTargetReady()` is true. */
  async dragAndDropFiles(paths, isDropTargetReady) {
    await this.openOtherWindow(paths);
    await this.#movePointer(20);
    await this.runCommand('xdotool', 'mousedown', '1');
    for (const offset of [30, 60, 200]) await this.#movePointer(offset);
    // GTK starts a drag asynchronously and updates its target only on pointer motion, so the pointer keeps moving.
    await waitUntil(async () => {
      for (const offset of [400, 420]) await this.#movePointer(offset);
      return isDropTargetReady();
    });
    await this.runCommand('xdotool', 'mouseup', '1');
    await this.focusWindow('Footnote');
  }

  /** Enters `path` in the file dialog `title`, replacing any suggested name, and confirms it. */
  async submitFileDialog(title, path) {
    await this.focusWindow(title);
    await this.pressKeys('ctrl+a');
    await this.typeText(path);
    await this.pressKeys('Return');
  }

  /** Confirms the print dialog, whose only printer writes a PDF file. Resolves to the path of that file. */
  async printToFile() {
    await this.focusWindow('Print');
    // The printer list loads asynchronously, and Alt+P has no effect until Down and Up have selected a printer.
    await waitUntil(async () => {
      await this.pressKeys('Down', 'Up', 'alt+p');
      return !(await this.#findWindow('Print'));
    });
    const isCompletePdf = (path) => path.endsWith('.pdf') && readFileSync(path).includes('%%EOF');
    return waitUntil(() =>
      readdirSync(this.homeDirectory)
        .map((fileName) => join(this.homeDirectory, fileName))
        .find(isCompletePdf),
    );
  }

  /** Resolves to the id of the visible window `title`, or to undefined. */
  async #findWindow(title) {
    try {
      const windowIds = await this.runCommand('xdotool', 'search', '--onlyvisible', '--name', `^${title}$`);
      return windowIds.split('\n')[0];
    } catch (error) {
      if (error.code === 1 && !error.stderr) return undefined;
      throw error;
    }
  }

  /** Moves the pointer to the screen position (`offset`, `offset`). */
  async #movePointer(offset) {
    await this.runCommand('xdotool', 'mousemove', `${offset}`, `${offset}`);
  }

  #installMockBrowser() {
    mkdirSync(join(this.homeDirectory, 'bin'));
    writeFileSync(this.#browserLogPath, '');
    const script = `#!/bin/sh\necho "$1" >> '${this.#browserLogPath}'\n`;
    writeFileSync(join(this.homeDirectory, 'bin/xdg-open'), script, { mode: 0o755 });
  }

  async #startXServer() {
    const args = ['-displayfd', '1', '-screen', '0', '1440x900x24', '-nolisten', 'tcp', '-noreset'];
    const displayNumber = await readFirstLine(this.spawnProcess('Xvfb', args, { stdio: PIPE_STDOUT }));
    this.env.DISPLAY = `:${displayNumber}`;
  }

  async #startBus() {
    mkdirSync(this.env.XDG_RUNTIME_DIR, { mode: 0o700 });
    const configPath = this.writeFile('bus.conf', buildBusConfig(join(this.env.XDG_RUNTIME_DIR, 'bus')));
    const args = ['--nofork', '--print-address', `--config-file=${configPath}`];
    const daemon = this.spawnProcess('dbus-daemon', args, { stdio: PIPE_STDOUT });
    this.env.DBUS_SESSION_BUS_ADDRESS = await readFirstLine(daemon);
  }

  async #startKeychain() {
    const args = ['--foreground', '--unlock', '--components=secrets'];
    // A non-empty password makes the keyring file encrypted, so `findFilesContaining` finds no key in it.
    this.spawnProcess('gnome-keyring-daemon', args, { stdio: PIPE_STDIN }).stdin.end('password');
    await waitUntil(async () => (await this.readSecret('nonexistent')) === null);
  }

  async #shutDown() {
    for (const child of this.#children.toReversed()) await this.killProcessGroup(child);
    rmSync(this.homeDirectory, { recursive: true, force: true, maxRetries: 5 });
  }
}
