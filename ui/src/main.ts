// Entry point: loads fonts, styles and preferences, then mounts the app.

import '@fontsource-variable/inter';
import '@fontsource-variable/source-serif-4';
import '@fontsource-variable/source-serif-4/wght-italic.css';
import './styles/theme.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/print.css';
import '../../src-tauri/crates/export/src/document.css';

import { mount } from 'svelte';

import App from './App.svelte';
import { preferences } from './state/preferences.svelte';

// Loaded before the first render, so that the window does not flash in the wrong theme.
await preferences.loadValues();
mount(App, { target: document.body });
