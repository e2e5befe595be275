// Downloads and caches the real embedding model, so that tests can serve it to Footnote from the mock server.

import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

const CACHE_DIRECTORY = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'footnote', 'recall-model');
const HUB_URL = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
const HUB_PATHS = ['tokenizer.json', 'onnx/model_quantized.onnx'].map(
  (fileName) => `/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/${fileName}`,
);
const DOWNLOAD_TIMEOUT_MS = 300_000;

/** Resolves to `{hubPath, body}` for each model file, or to undefined if an uncached file cannot be downloaded. */
export async function loadEmbeddingModel() {
  mkdirSync(CACHE_DIRECTORY, { recursive: true });
  const files = [];
  for (const hubPath of HUB_PATHS) {
    const cachePath = join(CACHE_DIRECTORY, basename(hubPath));
    if (!existsSync(cachePath)) {
      const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
      const response = await fetch(HUB_URL + hubPath, { signal }).catch(() => undefined);
      if (!response?.ok) return undefined;
      // The rename is atomic, so a concurrent test process never reads a partial file.
      const tempPath = `${cachePath}.${process.pid}`;
      writeFileSync(tempPath, await response.bytes());
      renameSync(tempPath, cachePath);
    }
    files.push({ hubPath, body: readFileSync(cachePath) });
  }
  return files;
}
