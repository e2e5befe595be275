// Factories for protocol values. Each takes the fields that matter to a test and fills in the others.

import type {
  Block,
  CheckedClaim,
  Conversation,
  ConversationSummary,
  LibraryPage,
  Evidence,
  Mode,
  ModelChoice,
  PendingAttachment,
  SettingsView,
  Source,
  Turn,
} from '../lib/protocol';

const TIMESTAMP = '2026-04-10T19:00:00Z';

export function createTurn(fields: Partial<Turn> = {}): Turn {
  return {
    index: 0,
    question: 'When does the ferry leave?',
    asked: TIMESTAMP,
    mode: 'quick',
    attached: [],
    web: true,
    model: null,
    status: 'answered',
    answer: [],
    claims: [],
    tally: null,
    repairs: [],
    sources: [],
    cited: [],
    unread: [],
    notices: [],
    plan: [],
    notes: [],
    guidance: [],
    follow_ups: [],
    sent: [],
    usage: { input_tokens: 0, output_tokens: 0, cost_usd: 0 },
    ms: 0,
    error: null,
    ...fields,
  };
}

export function createConversation(id: string, turns = [createTurn()]): Conversation {
  return { id, title: `Title of ${id}`, turns };
}

export function createSummary(id: string, fields: Partial<ConversationSummary> = {}): ConversationSummary {
  return { id, title: id, status: 'answered', updated: TIMESTAMP, is_pinned: false, ...fields };
}

export function createSource(fields: Partial<Source> = {}): Source {
  return {
    n: 1,
    url: 'https://example.org/ferry',
    title: 'Timetable',
    site: 'example.org',
    origin: { type: 'web' },
    author: null,
    published: null,
    work: {
      authors: [],
      year: null,
      doi: null,
      journal: null,
      volume: null,
      issue: null,
      pages: null,
      is_preprint: false,
      is_retracted: false,
    },
    fetched: TIMESTAMP,
    seen: 'full',
    extent: 'all of it',
    caveats: [],
    copy: 1,
    ...fields,
  };
}

export function createEvidence(fields: Partial<Evidence> = {}): Evidence {
  return { n: 1, copy: 1, span: { start: 0, end: 10 }, page: null, quote: 'At nine.', heads: [], ...fields };
}

export function createClaim(fields: Partial<CheckedClaim> = {}): CheckedClaim {
  return {
    text: 'It leaves at nine.',
    verdict: 'found',
    judgement: null,
    warning: null,
    reason: null,
    missing: [],
    cites: [],
    evidence: [],
    working: [],
    ...fields,
  };
}

export function createParagraph(text: string): Block {
  return { type: 'paragraph', content: [{ type: 'text', text }] };
}

export function createLibraryPage(fields: Partial<LibraryPage> = {}): LibraryPage {
  return {
    files: [{ url: 'file:///documents/fares.txt', name: 'fares.txt', state: 'read', reason: null }],
    match_count: 1,
    counts: { read: 1, pending: 0, changed: 0, missing: 0, unreadable: 0 },
    progress: null,
    notices: [],
    pending_scan_count: 0,
    needs_ocr_download: false,
    ...fields,
  };
}

export function createAttachment(name: string): PendingAttachment {
  return { name, attachment: { type: 'path', url: `file:///documents/${name}` } };
}

export function createModel(fields: Partial<ModelChoice> = {}): ModelChoice {
  return {
    provider: 'anthropic',
    id: 'model',
    name: 'Model',
    context: null,
    price: null,
    lacks_tools: false,
    ...fields,
  };
}

/** The state modules read only `mode`, which is "quotes" unless a model is connected. */
export function createSettingsView(mode: Mode): SettingsView {
  return { mode } as SettingsView;
}
