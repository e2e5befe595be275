import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Vitest passes its --root option to Vite too late for the Svelte plugin to find svelte.config.js.
  root: import.meta.dirname,
  plugins: [svelte()],
  build: {
    // Safari 16.4 comes with macOS 13.3, the `minimumSystemVersion` in tauri.conf.json. WebView2 updates itself.
    target: ['safari16.4', 'edge111'],
    // The content security policy does not allow data: URLs for fonts.
    assetsInlineLimit: 0,
    // Ships the licenses of the bundled fonts, icons and libraries.
    license: { fileName: 'licenses.md' },
  },
  test: {
    environment: 'jsdom',
    // Creating jsdom for every file would take most of the run time. `createStateFixture` isolates the state instead.
    isolate: false,
    setupFiles: ['src/testing/setup.ts'],
    // West of UTC, where parsing a date as UTC would change the displayed day.
    env: { TZ: 'America/Los_Angeles', FOOTNOTE_ONLY_HOSTS: '127.0.0.1:1' },
    // Each state test imports the modules again, which is slow on a loaded machine.
    hookTimeout: 120_000,
    testTimeout: 60_000,
  },
});
