// Runs `footnote-cli` with a temporary home directory and with network access restricted to a mock server.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdirSync, mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import { getBinaryPath } from './binaries.js';
import { MockServer } from './mock-server.js';
import { TEST_TIMEOUT_MS } from './wait.js';

/** Parses the newline-terminated lines of `text`. A partial last line, as left by a killed process, is ignored. */
export function parseJsonLines(text) {
  const completeLines = text.split('\n').slice(0, -1);
  return completeLines.map((line) => JSON.parse(line));
}

export class Cli {
  /** A process that runs for longer is killed. */
  timeoutMs = 2 * TEST_TIMEOUT_MS;

  /** Creates a mock server and a home directory for the test `t`. `envOptions` go to `MockServer.buildEnv`. */
  static async start(t, envOptions) {
    const server = await MockServer.start(t);
    const tempDirectory = mkdtempDisposableSync(join(tmpdir(), 'footnote-cli-'));
    t.after(() => tempDirectory.remove());
    const cli = new Cli();
    cli.homeDirectory = tempDirectory.path;
    cli.env = { HOME: cli.homeDirectory, FOOTNOTE_DATA_DIR: cli.resolvePath('data'), ...server.buildEnv(envOptions) };
    return { server, cli };
  }

  /** `output` accumulates `{stdout, stderr}` while the process runs. `completion` resolves to those and its `code`. */
  spawnCommand(...args) {
    const options = { env: this.env, cwd: this.homeDirectory, timeout: this.timeoutMs };
    const child = spawn(getBinaryPath('footnote-cli'), args, options);
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (chunk) => (output.stdout += chunk));
    child.stderr.setEncoding('utf8').on('data', (chunk) => (output.stderr += chunk));
    const completion = once(child, 'close').then(([code]) => ({ code, ...output }));
    return { child, output, completion };
  }

  /** Asks all `questions` in one `chat` process, each in a new conversation. */
  spawnChat(questions, ...flags) {
    const command = this.spawnCommand('chat', '--json', ...flags);
    command.child.stdin.end(questions.join('\n/new\n'));
    return command;
  }

  /** Starts `measure STAGE` with `rows` as its JSON Lines input. */
  spawnMeasure(stage, rows) {
    const command = this.spawnCommand('measure', stage);
    command.child.stdin.end(rows.map((row) => JSON.stringify(row)).join('\n'));
    return command;
  }

  /** Resolves to `{code, stdout, stderr}`. */
  runCommand(...args) {
    return this.spawnCommand(...args).completion;
  }

  /** Appends `--json` and resolves to the parsed stdout. */
  async runJsonCommand(...args) {
    const { code, stdout, stderr } = await this.runCommand(...args, '--json');
    if (!stdout) throw new Error(`footnote-cli ${args[0]} exited with code ${code} and empty stdout: ${stderr}`);
    return JSON.parse(stdout);
  }

  askQuestion(question, ...flags) {
    return this.runJsonCommand('ask', question, ...flags);
  }

  listConversations(...flags) {
    return this.runJsonCommand('history', ...flags);
  }

  /** Resolves to the stdout of `export`. */
  async exportConversation(id, ...flags) {
    const { stdout } = await this.runCommand('export', id, ...flags);
    return stdout;
  }

  runTool(name, input) {
    return this.runCommand('tool', name, JSON.stringify(input));
  }

  /** `relativePath` is relative to the home directory, which is also the working directory of every command. */
  resolvePath(relativePath) {
    return join(this.homeDirectory, relativePath);
  }

  readFile(relativePath) {
    return readFileSync(this.resolvePath(relativePath), 'utf8');
  }

  writeFile(relativePath, content) {
    const path = this.resolvePath(relativePath);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }

  writeSettings(settings) {
    this.writeFile('data/settings.json', JSON.stringify(settings));
  }

  /** The text of each conversation's recovery file, which is named after its 32-digit id. */
  readRecoveryFiles() {
    const paths = globSync(`data/history/recovery/${'?'.repeat(32)}.txt`, { cwd: this.homeDirectory });
    return paths.map((path) => this.readFile(path));
  }

  /** The concatenated bytes of every file under the home directory. */
  readAllFiles() {
    const entries = readdirSync(this.homeDirectory, { recursive: true, withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile());
    return Buffer.concat(files.map((file) => readFileSync(join(file.parentPath, file.name))));
  }
}
