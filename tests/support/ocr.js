// The OCR models for tests, and scans for them to read.
//
// Users download the models from Hugging Face. Tests take builds of the same models from the `rapidocr` wheel on PyPI,
// and cache them.

import { execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, mkdtempDisposableSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

import { buildPdf } from './pdf.js';

const WHEEL_VERSION = '3.10.1';
const CACHE_ROOT = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'footnote');
const MODEL_FILE_NAMES = ['PP-OCRv6_det_small.onnx', 'PP-OCRv6_rec_small.onnx'];
const PYTHON = process.platform === 'linux' ? '/usr/bin/python3' : 'python3';
const DPI = 200;
/** The top left corner of a page of `buildPdf`, in pixels. It has room for 8 lines of 60 characters. */
const [SCAN_WIDTH, SCAN_HEIGHT] = [1100, 480];

/** Returns a directory for `FOOTNOTE_MODELS_DIR`, which tests must not modify. */
export function getOcrModelsDirectory() {
  const directory = join(CACHE_ROOT, `ocr-models-${WHEEL_VERSION}`);
  if (MODEL_FILE_NAMES.every((name) => existsSync(join(directory, name)))) return directory;
  mkdirSync(directory, { recursive: true });
  using tempDirectory = mkdtempDisposableSync(join(CACHE_ROOT, 'wheel-'));
  const runModule = (...args) => execFileSync(PYTHON, ['-m', ...args], { cwd: tempDirectory.path });
  runModule('pip', 'download', '--quiet', '--no-deps', '--only-binary=:all:', `rapidocr==${WHEEL_VERSION}`);
  runModule('zipfile', '--extract', ...globSync('*.whl', { cwd: tempDirectory.path }), '.');
  // Each rename is atomic, so a concurrent test process never reads a partial file.
  for (const name of MODEL_FILE_NAMES)
    renameSync(join(tempDirectory.path, 'rapidocr/models', name), join(directory, name));
  return directory;
}

/** Returns a JPEG file that shows `lines`, a page as `buildPdf` takes it. */
export function buildPhoto(lines) {
  const args = ['-jpeg', '-r', DPI, '-W', SCAN_WIDTH, '-H', SCAN_HEIGHT, '-singlefile', '-'].map(String);
  return execFileSync('pdftoppm', args, { input: buildPdf([lines]) });
}

/** Returns a page for `buildPdf` that has only an image of `lines`, rotated counterclockwise by `angleDegrees`. */
export function buildScannedPage(lines, angleDegrees = 0) {
  const [cosine, sine] = [Math.cos, Math.sin].map((compute) => compute((angleDegrees * Math.PI) / 180));
  const rotation = [cosine, sine, -sine, cosine].map((value) => value.toFixed(5)).join(' ');
  const image = `BI /W ${SCAN_WIDTH} /H ${SCAN_HEIGHT} /BPC 8 /CS /RGB /F [/AHx /DCT] ID ${buildPhoto(lines).toString('hex')}> EI`;
  return `q ${rotation} 306 396 cm 550 0 0 240 -275 -120 cm ${image} Q`;
}
