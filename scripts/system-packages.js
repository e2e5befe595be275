// The Linux system packages required in addition to Rust and Node. Each is detected by a program, library or module
// that it provides, so the detection works on any distribution.

import { canRunCommand, exitWithError, runCommand } from './commands.js';

/** @typedef {Record<string, () => boolean>} PackageProbes Maps a Debian package name to its "is installed" check. */

/** @type {(name: string) => boolean} */
const hasProgram = (name) => canRunCommand('sh', ['-c', `command -v ${name}`]);
/** @type {(name: string) => boolean} */
const hasLibrary = (name) => canRunCommand('pkg-config', ['--exists', name]);
/** @type {(code: string) => boolean} */
const canRunPython = (code) => canRunCommand('/usr/bin/python3', ['-c', code]);

/** @type {PackageProbes} */
export const APP_PACKAGES = {
  'build-essential': () => hasProgram('cc'),
  'pkg-config': () => hasProgram('pkg-config'),
  'libwebkit2gtk-4.1-dev': () => hasLibrary('webkit2gtk-4.1'),
  'libdbus-1-dev': () => hasLibrary('dbus-1'),
  'xdg-utils': () => hasProgram('xdg-open'),
};

/** @type {PackageProbes} */
export const TEST_PACKAGES = {
  ...APP_PACKAGES,
  dbus: () => hasProgram('dbus-daemon'),
  // pdftoppm draws the Helvetica of the generated scans with it.
  'fonts-liberation': () => canRunCommand('sh', ['-c', 'fc-list | grep -q LiberationSans']),
  'gir1.2-gtk-3.0': () => canRunPython('import gi; gi.require_version("Gtk", "3.0")'),
  'gnome-keyring': () => hasProgram('gnome-keyring-daemon'),
  'libsecret-tools': () => hasProgram('secret-tool'),
  openssl: () => hasProgram('openssl'),
  pandoc: () => hasProgram('pandoc'),
  'poppler-utils': () => hasProgram('pdftotext'),
  'python3-gi': () => canRunPython('import gi'),
  'python3-pip': () => canRunPython('import pip'),
  'webkit2gtk-driver': () => hasProgram('WebKitWebDriver'),
  xclip: () => hasProgram('xclip'),
  xdotool: () => hasProgram('xdotool'),
  xvfb: () => hasProgram('Xvfb'),
};

/**
 * Installs the missing `packages` with apt-get, or exits with instructions if that is not possible.
 *
 * @param {PackageProbes} packages
 */
export function installMissingPackages(packages) {
  const missingNames = Object.entries(packages)
    .filter(([, isInstalled]) => !isInstalled())
    .map(([name]) => name);
  if (missingNames.length === 0) return;

  const nameList = missingNames.join(' ');
  if (!hasProgram('apt-get')) {
    exitWithError(
      `Install your distribution's equivalents of these Debian packages, then run this again:\n  ${nameList}`,
    );
  }
  const isRoot = process.getuid() === 0;
  if (!isRoot && !hasProgram('sudo')) {
    exitWithError(`Ask an administrator to run this, then try again:\n  apt-get install ${nameList}`);
  }

  console.log(`Footnote needs these system packages: ${nameList}`);
  const [program, ...aptArgs] = [...(isRoot ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
  // The result is ignored: one unreachable third-party source fails the update, but the install can still succeed.
  canRunCommand(program, [...aptArgs, 'update']);
  const installArgs = ['-o', 'DPkg::Lock::Timeout=300', 'install', '--yes', '--no-install-recommends'];
  runCommand(program, [...aptArgs, ...installArgs, ...missingNames]);
}
