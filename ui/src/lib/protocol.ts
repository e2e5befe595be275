// Generated from the footnote-protocol crate by `npm run protocol`. Do not edit.

export type Align = "start" | "center" | "end";

/**
 * An answer as the editor loads and saves it. `blocks` has no `Inline::Claim` nodes.
 */
export type AnswerContent = { blocks: Array<Block>, passages: Array<CitedPassage>, };

/**
 * An API key found in text that the user entered.
 */
export type ApiKeyMatch = { service_id: string, key: string, };

/**
 * `Display` gives the cause and the next step in plain words; [`Self::get_code`] is for programs.
 *
 * It serializes as `{code, message, detail}`, where `detail` holds the variant and its values.
 */
export type AppError = { code: ErrorCode, message: string, };

/**
 * Starts a turn.
 */
export type AskRequest = { question: string, 
/**
 * The conversation to continue. By default a new one is created.
 */
conversation_id?: string, 
/**
 * Defaults to Quick if a model is configured, and to Quotes otherwise.
 */
mode?: Mode, 
/**
 * Overrides the step limit of the settings.
 */
max_steps?: number, 
/**
 * Overrides the turn's cost limit of the settings.
 */
budget_usd?: number, 
/**
 * Overrides the turn timeout of the settings.
 */
deadline_seconds?: number, attachments: Array<Attachment>, 
/**
 * Restricts the turn to the conversation's attachments.
 */
no_web: boolean, 
/**
 * Bypasses cached search results, cached pages and snapshots.
 */
refresh: boolean, 
/**
 * For a new conversation: keeps it in memory only, and out of the memory index.
 */
is_private: boolean, 
/**
 * Continues from the completed steps of the conversation's last turn.
 */
resume: boolean, 
/**
 * For a new conversation: the project to add it to.
 */
project_id?: string, 
/**
 * Overrides the model of the settings.
 */
model?: ModelChoice, 
/**
 * The URL of a source that this turn must not use.
 */
excluded_url?: string, 
/**
 * Requests consent again for what the user refused in earlier turns. A refusal holds unless they then accept.
 */
should_review_refusals?: boolean, };

/**
 * Input that the user adds to a question. It remains available to the conversation's later turns.
 */
export type Attachment = { "type": "path", url: string, } | { "type": "pasted", url: string, text: string, } | { "type": "guide" };

/**
 * An entry in the list of attachments of a conversation, a project or a consent request.
 */
export type AttachmentEntry = { id: ContentHash, name: string, kind: AttachmentKind, };

export type AttachmentKind = "file" | "directory" | "text";

export type Author = { "type": "person", family_name: string, given_name: string, } | { "type": "organization", name: string, };

export type Block = { "type": "paragraph", content: Array<Inline>, } | { "type": "heading", level: number, content: Array<Inline>, } | { "type": "list", start: number | null, items: Array<Array<Block>>, } | { "type": "quote", blocks: Array<Block>, } | { "type": "code", language: string, text: string, } | { "type": "table", align: Array<Align>, rows: Array<Array<Array<Inline>>>, } | { "type": "rule" };

/**
 * A calculation that produced a number in a claim, or an input of another step.
 */
export type CalculationStep = { expression: string, value: string, inputs: Array<Operand>, };

/**
 * A limitation that is shown with a source. The serialized names are part of the command line's JSON.
 */
export type Caveat = "retracted" | "preprint" | "abstract only" | "snippet only" | "from earlier research";

export type ChartImage = { png_base64: string, title: string, 
/**
 * The alternative text.
 */
description: string, };

/**
 * A claim with its judgement and the warning that the user sees.
 */
export type CheckedClaim = { judgement: Judgement | null, warning: Warning | null, 
/**
 * Set if the user cleared its warning, in which case `warning` is null.
 */
review?: ClaimReview, 
/**
 * Whether the user wrote or changed it.
 */
is_edited?: boolean, text: string, verdict: Verdict, 
/**
 * The formatted explanation of a verdict other than `Found` and `Calculated`.
 */
reason: string | null, 
/**
 * The numbers and quotations that occur in no cited source. A quotation is enclosed in `“` and `”`.
 */
missing: Array<string>, 
/**
 * The numbers of the sources that it cites, or that a citation covering it cites.
 */
cites: Array<number>, 
/**
 * The most similar passages, best first.
 */
evidence: Array<Evidence>, working: Array<CalculationStep>, 
/**
 * Whether it looks like advice, opinion, a question or a transition. Until a judge rules on it, a remark has no
 * warning and is not counted as a statement.
 */
is_remark?: boolean, };

export type CitationStyle = "apa" | "mla" | "chicago" | "vancouver";

/**
 * The words of a source that the user selected for one citation.
 */
export type CitedPassage = { 
/**
 * The index of the citation among all citations of the answer, in document order.
 */
citation_index: number, evidence: Evidence, };

/**
 * The user's statement that they checked a claim, which clears its warning.
 */
export type ClaimReview = { 
/**
 * Can be empty.
 */
note: string, 
/**
 * RFC 3339.
 */
at: string, 
/**
 * The label of the warning that was cleared.
 */
cleared_label: string, };

export type ColumnKind = { "type": "text" } | { "type": "time" } | { "type": "amount", unit: string, } | { "type": "mixed_units", units: Array<string>, };

/**
 * A service with its configuration on this computer.
 */
export type Connection = { service: Service, base_url: string | null, key_source: KeySource, 
/**
 * Whether it has the base URL and the API key that it requires.
 */
is_ready: boolean, 
/**
 * Whether the service rejected the API key, and has not accepted it since.
 */
is_key_rejected: boolean, };

/**
 * The user's consent to send the text and the name of one attachment to one host.
 */
export type ConsentGrant = { attachment_name: string, attachment_id: ContentHash, 
/**
 * Includes the port unless it is the default of the URL's scheme.
 */
host: string, };

/**
 * The first 128 bits of a SHA-256 digest, written as 32 hexadecimal digits.
 */
export type ContentHash = string;

export type Conversation = { id: string, title: string, 
/**
 * It may name a project that was dissolved.
 */
project_id?: string, turns: Array<Turn>, };

/**
 * The first rows of the history list.
 */
export type ConversationPage = { 
/**
 * Newest first.
 */
summaries: Array<ConversationSummary>, has_older: boolean, 
/**
 * Every project, sorted by name. Each `project_id` in `summaries` is among them.
 */
projects: Array<ProjectSummary>, };

/**
 * Replaces one field of a conversation's summary.
 */
export type ConversationPatch = { "title": string } | { "pinned": boolean } | { "project_id": string | null };

/**
 * A row of the history list.
 */
export type ConversationSummary = { id: string, title: string, 
/**
 * The status of the last turn.
 */
status: Status, 
/**
 * The start time of the last turn, in RFC 3339.
 */
updated: string, is_pinned: boolean, 
/**
 * It may name a project that was dissolved.
 */
project_id?: string, };

/**
 * How much of a source's text was available to the answer.
 */
export type Coverage = "snippet" | "part" | "full";

export type DoctorReport = { 
/**
 * Footnote's version.
 */
version: string, 
/**
 * The operating system and the architecture, such as `windows x86_64`.
 */
platform: string, probes: Array<ProbeResult>, 
/**
 * One sentence on all results.
 */
summary: string, };

/**
 * The state of a drag of files over the window.
 */
export type DragEvent = { "type": "over" } | { "type": "left" } | { "type": "dropped", files: Array<PendingAttachment>, } | { "type": "refused", error: AppError, };

/**
 * The data that a turn sent to one host.
 */
export type EgressRecord = { host: string, what: Array<string>, };

export type ErrorCode = "bad_input" | "bad_key" | "budget" | "busy" | "certificate" | "cut_short" | "deadline" | "interrupted" | "keychain" | "key_in_question" | "monthly_budget" | "no_consent" | "no_credit" | "no_model" | "not_found" | "no_tools" | "offline" | "proxy" | "rate_limited" | "refused" | "service" | "step_limit" | "storage" | "too_long" | "unfit_data" | "unknown_model";

/**
 * A quoted span of a source's snapshot.
 */
export type Evidence = { n: number, copy: number, span: { start: number, end: number }, 
/**
 * Counted from 1, if the document has pages.
 */
page: number | null, quote: string, 
/**
 * The caption and header rows, if `quote` is a table row.
 */
heads: Array<string>, 
/**
 * Whether `quote` comes from OCR, so that it may differ from the printed words.
 */
is_recognized?: boolean, };

export type ExportFormat = "md" | "docx" | "html" | "ris" | "bib" | "json" | "csv" | "xlsx" | "apa" | "mla" | "chicago" | "vancouver";

/**
 * What the export dialog shows before a file is saved.
 */
export type ExportPreview = { title: string, 
/**
 * An HTML fragment in which all text is escaped if `is_html`, and else the text of the file.
 */
content: string, is_html: boolean, warnings: Array<OpenWarning>, };

export type ExportRequest = { conversation_id: string, 
/**
 * By default every turn is exported.
 */
turn_index?: number, format: ExportFormat, 
/**
 * For a document: makes it one to hand in, with in-text citations in this style instead of evidence footnotes.
 */
citations?: CitationStyle, 
/**
 * With `citations`: the title. If it is absent or blank, one is derived from the answer.
 */
title?: string, 
/**
 * The table to export. By default it is the first for CSV, and all for XLSX.
 */
table_index?: number, 
/**
 * The tables that the window shows sorted or with charts.
 */
table_views?: Array<TableView>, };

/**
 * A page or file that could not be fetched or parsed.
 */
export type FailedSource = { url: string, 
/**
 * The URL without its scheme, or a file's name.
 */
name: string, 
/**
 * The formatted error.
 */
reason: string, 
/**
 * Set if this entry stands for several files with the same `reason`.
 */
file_count?: number, 
/**
 * Whether it is a file or directory that no longer exists.
 */
is_missing?: boolean, };

/**
 * The value of a form field that the file leaves to the viewer to draw.
 */
export type FieldValue = { text: string, bounds: PageBounds, 
/**
 * A fraction of the page's width.
 */
font_size: number, };

/**
 * The number of files in each [`FileState`].
 */
export type FileCounts = { read: number, pending: number, changed: number, missing: number, unreadable: number, };

/**
 * The attachments whose files a file list shows.
 */
export type FileScope = { "type": "project", project_id: string, } | { "type": "attachment", conversation_id: string, attachment_id: ContentHash, } | { "type": "conversation", conversation_id: string, };

export type FileState = "read" | "pending" | "changed" | "missing" | "unreadable";

export type GridRow = { 
/**
 * The row's number in the sheet, from 1.
 */
number: number, 
/**
 * One for each column.
 */
cells: Array<string>, 
/**
 * The index in the query's `highlights` of the first that overlaps this row.
 */
highlight_index: number | null, 
/**
 * The indexes in `cells` of the cited cells.
 */
cited_cell_indexes: Array<number>, };

/**
 * A range of the rows of one table in a sheet.
 */
export type GridView = { 
/**
 * `None` for delimited text.
 */
sheet_name: string | null, 
/**
 * The titles and unit notes above the table.
 */
captions: Array<string>, 
/**
 * The letters of each column in the sheet. Hidden and empty columns are omitted.
 */
column_labels: Array<string>, header_rows: Array<GridRow>, body_rows: Array<GridRow>, 
/**
 * The number in the sheet of the table's last row.
 */
last_row_number: number, 
/**
 * The query's `position` for the preceding rows, if there are any.
 */
earlier_position: number | null, 
/**
 * The query's `position` for the following rows, if there are any.
 */
later_position: number | null, };

/**
 * A line of highlighted words.
 */
export type HighlightBox = { 
/**
 * The index in the query's `highlights`.
 */
highlight_index: number, bounds: PageBounds, };

export type Inline = { "type": "text", text: string, } | { "type": "code", text: string, } | { "type": "math", latex: string, is_display: boolean, } | { "type": "strong", content: Array<Inline>, } | { "type": "emphasis", content: Array<Inline>, } | { "type": "mark", text: string, } | { "type": "link", url: string, content: Array<Inline>, } | { "type": "citation", n: number, } | { "type": "claim", index: number, bears_mark: boolean, content: Array<Inline>, } | { "type": "break" };

/**
 * Ordered by severity.
 */
export type JudgeLabel = "not_a_claim" | "supported" | "partly" | "no_evidence" | "contradicted";

/**
 * The judge's ruling on one claim.
 */
export type Judgement = { claim: number, ruling: JudgeLabel, 
/**
 * Can be empty, and usually is for `Supported` and `NotAClaim`.
 */
reason: string, 
/**
 * The first source line that the judge named.
 */
evidence: Evidence | null, };

export type KeyRequirement = "never" | "optional" | "required";

/**
 * Where a service's API key is read from.
 */
export type KeySource = "none" | "keychain" | "memory" | "environment";

export type LibraryFile = { url: string, 
/**
 * The path from the attachment's own name down.
 */
name: string, state: FileState, 
/**
 * The formatted error of a missing or unreadable file.
 */
reason: string | null, };

export type LibraryPage = { files: Array<LibraryFile>, 
/**
 * The number of files that match the query, on all pages.
 */
match_count: number, 
/**
 * Of all files, whatever the query.
 */
counts: FileCounts, 
/**
 * `None` unless a refresh is queued or running.
 */
progress: RefreshProgress | null, 
/**
 * Formatted problems of a whole attachment, such as an exceeded limit or a full disk.
 */
notices: Array<string>, 
/**
 * The number of files with pages that OCR has not read yet.
 */
pending_scan_count: number, 
/**
 * Whether those files wait for the download of the OCR models.
 */
needs_ocr_download: boolean, };

export type LibraryQuery = { 
/**
 * A substring of the name, in any case. Empty matches every file.
 */
text: string, 
/**
 * `None` matches every state.
 */
state: FileState | null, offset: number, limit: number, };

/**
 * The cost limits, step limit and timeout of a turn.
 */
export type Limits = { question_usd: number, month_usd: number, 
/**
 * A step is one round of tool calls.
 */
steps: number, seconds: number, };

/**
 * An element whose tag and attribute names come from an allowlist of presentation MathML.
 */
export type MathElement = { tag: string, attributes: Record<string, string>, 
/**
 * The content of a token element such as `mi`, which has no children. Empty for any other element.
 */
text: string, children: Array<MathElement>, };

/**
 * The lines of `source` that were evidence for the turn's answer.
 */
export type MemoryPassage = { source: Source, lines: Array<string>, };

/**
 * The searchable content of one finished turn.
 */
export type MemoryRecord = { conversation: string, turn: number, question: string, 
/**
 * Indexed for search, but never returned as evidence, because a model wrote it.
 */
answer: string, passages: Array<MemoryPassage>, };

/**
 * An item of the native menus.
 */
export type MenuItem = "new" | "settings" | "find" | "search_history" | "zoom_in" | "zoom_out" | "actual_size" | "side_pane" | "guide";

export type Mode = "quick" | "quotes" | "check" | "deep" | "explore" | "table";

/**
 * A model, with the metadata that its provider listed.
 */
export type ModelChoice = { provider: string, id: string, name: string, 
/**
 * The size of the context window.
 */
context: number | null, price: Price | null, 
/**
 * Whether it has no native tool calling.
 */
lacks_tools: boolean, };

export type Note = { finding: string, evidence: Evidence, 
/**
 * From 1 (lowest) to 5.
 */
relevance: number, };

/**
 * A warning that the user has not cleared. A document to hand in leaves it out of its text.
 */
export type OpenWarning = { 
/**
 * The text of the claim, or the question if the warning concerns a whole answer.
 */
text: string, label: string, reason: string | null, is_severe: boolean, };

export type Operand = { 
/**
 * The number as it is written in the expression.
 */
figure: string, basis: OperandSource, };

export type OperandSource = { "type": "source", evidence: Evidence, } | { "type": "user" } | { "type": "calculation" } | { "type": "constant" } | { "type": "assumed" };

/**
 * How a source's text was obtained.
 */
export type Origin = { "type": "web" } | { "type": "archive", day: string, } | { "type": "file" } | { "type": "pasted" };

export type OriginalQuery = { turn_index: number, snapshot_id: number, 
/**
 * The spans to highlight. If empty, the view starts at the first span shown to the turn.
 */
highlights: { start: number, end: number }[], 
/**
 * The claim or question that selects the cited cells of a highlighted row.
 */
focus_text: string, 
/**
 * From 1, a page or the first of a table's body rows. `None` selects that of the first highlight.
 */
position: number | null, 
/**
 * The requested width of a page's image.
 */
width_pixels: number, };

export type OriginalView = { "type": "page", page_number: number, page_count: number, image: PageImage, } | { "type": "grid", grid: GridView, };

/**
 * Fractions of a page's size, from its top left corner.
 */
export type PageBounds = { left: number, top: number, right: number, bottom: number, };

export type PageImage = { 
/**
 * A `data:` URL.
 */
url: string, width_pixels: number, height_pixels: number, 
/**
 * In reading order within each highlight.
 */
highlight_boxes: Array<HighlightBox>, 
/**
 * To be drawn over the image.
 */
field_values: Array<FieldValue>, 
/**
 * Whether this page has highlighted text whose position could not be determined.
 */
has_unlocated_highlight: boolean, };

export type PartKind = "heading" | "paragraph" | "list_item" | "table_caption" | "table_head" | "table_row" | "code";

/**
 * An attachment that has been chosen but not yet sent with a question.
 */
export type PendingAttachment = { name: string, attachment: Attachment, };

/**
 * A sub-question in Deep mode, or an approach in Explore mode.
 */
export type PlanItem = { text: string, 
/**
 * A step's findings, an approach's score, or the reason for `Dropped`.
 */
remark: string, 
/**
 * The indexes of the earlier items whose findings this item needs.
 */
after: Array<number>, progress: PlanItemStatus, };

export type PlanItemStatus = "waiting" | "running" | "done" | "dropped";

/**
 * One value of `Preferences`.
 */
export type PreferenceValue = unknown;

/**
 * The content of `window.json`. Users can edit that file, so the window validates every value.
 */
export type Preferences = Record<string, unknown>;

/**
 * US dollars per million tokens.
 */
export type Price = { input: number, output: number, cache_read: number, };

export type ProbeKind = "settings" | "keychain" | "data_directory" | "proxy" | "model" | "search_engine";

export type ProbeResult = { kind: ProbeKind, 
/**
 * The display name of what was tested.
 */
name: string, status: ProbeStatus, 
/**
 * Null if nothing was measured.
 */
ms: number | null, message: string, 
/**
 * Null if there is nothing to do.
 */
next_step: string | null, };

export type ProbeStatus = "passed" | "warning" | "failed" | "skipped";

/**
 * A project as the sidebar lists it.
 */
export type ProjectSummary = { id: string, name: string, };

/**
 * The bibliographic data of a work.
 */
export type Publication = { authors: Array<string>, 
/**
 * Separate from the publication date, because journals often give only the year.
 */
year: number | null, doi: string | null, 
/**
 * The journal, the proceedings or the book that contains the work.
 */
journal: string | null, volume: string | null, issue: string | null, pages: string | null, is_preprint: boolean, is_retracted: boolean, 
/**
 * The work's own title, if the title of its source is a file name, is truncated or may change.
 */
title?: string, kind?: WorkKind, publisher?: string, 
/**
 * The name that a website gives itself.
 */
site_name?: string, 
/**
 * The user's version of the reference. Only views have it; the log has `Event::ReferenceCorrected`.
 */
correction?: ReferenceRecord, };

/**
 * The kind of service that a consent request is for.
 */
export type RecipientKind = "model" | "search_engine" | "weather";

/**
 * An empty string is an absent field.
 */
export type ReferenceRecord = { kind: WorkKind, title: string, authors: Array<Author>, year: number | null, 
/**
 * From 1. Requires `year`.
 */
month: number | null, 
/**
 * From 1. Requires `month`.
 */
day: number | null, 
/**
 * The journal, proceedings, book or website that contains the work.
 */
container_title: string, publisher: string, volume: string, issue: string, pages: string, doi: string, 
/**
 * Never a `file:` URL.
 */
url: string, is_retracted: boolean, };

/**
 * The reference of one source of a conversation.
 */
export type ReferenceView = { source_number: number, 
/**
 * The URL of a web page, or the relative path of a file.
 */
location: string, record: ReferenceRecord, is_corrected: boolean, };

export type RefreshPhase = "checking" | "reading" | "recognizing" | "indexing";

export type RefreshProgress = { phase: RefreshPhase, done_count: number, total_count: number, };

/**
 * A sentence that was corrected after the answer had been written.
 */
export type Repair = { before: string, 
/**
 * Null if no single sentence took its place.
 */
after: string | null, reason: string, };

/**
 * The result of restoring a backup.
 */
export type RestoreReport = { 
/**
 * The number of conversations that were added or extended, including copies.
 */
conversation_count: number, 
/**
 * Each is a formatted [`RestoreDetail`].
 */
details: Array<string>, };

/**
 * A model provider or a search engine. It never contains an API key.
 */
export type Service = { id: string, name: string, 
/**
 * The default base URL. Empty if the user must configure one.
 */
base_url: string, 
/**
 * Whether the user runs the service, and so may change its base URL.
 */
is_self_hosted: boolean, key_requirement: KeyRequirement, 
/**
 * The prefixes that identify its API keys. Empty if they have none.
 */
key_prefixes: Array<string>, 
/**
 * The page on which the user creates an API key.
 */
key_page_url: string, 
/**
 * One sentence on its pricing or requirements.
 */
terms: string, };

/**
 * Replaces one field of [`UserSettings`].
 */
export type SettingsPatch = { "model": ModelChoice | null } | { "auxiliary_model": ModelChoice | null } | { "fallback_model": ModelChoice | null } | { "search_engines": Array<string> } | { "base_url": { service: string, base_url: string, } } | { "site_rules": SiteRules } | { "limits": Limits } | { "about_me": string } | { "uses_memory": boolean };

/**
 * The effective settings and the state of each service, for the settings dialog.
 */
export type SettingsView = { 
/**
 * The default mode of the next question.
 */
mode: Mode, 
/**
 * With the overrides from environment variables applied.
 */
settings: UserSettings, is_model_overridden: boolean, is_provider_overridden: boolean, is_search_overridden: boolean, providers: Array<Connection>, search_engines: Array<Connection>, scholarly_engines: Array<Connection>, 
/**
 * The price of one search with the most expensive of the enabled engines.
 */
search_price_usd: number, 
/**
 * The days of the current month that have any spending.
 */
daily_spending: [string, Spending][], monthly_spending: Spending, has_embedding_model: boolean, };

/**
 * The keyboard shortcut of a menu item, for the web view to detect.
 */
export type Shortcut = { item: MenuItem, 
/**
 * The values of `KeyboardEvent.keyCode` that trigger it, which on Windows are virtual-key codes.
 */
key_codes: Array<number>, has_ctrl: boolean, };

/**
 * The allowlist and blocklist of sites. Each entry is a domain, and matches its subdomains too.
 */
export type SiteRules = { 
/**
 * An empty list allows every site.
 */
only: Array<string>, never: Array<string>, };

export type SnapshotLine = { kind: PartKind, 
/**
 * The page number in the original document.
 */
page: number | null, 
/**
 * Each run of text, with its index in the query's `highlights` if it is highlighted.
 */
segments: Array<[string, number | null]>, };

/**
 * A contiguous range of a snapshot's lines.
 */
export type SnapshotPage = { lines: Array<SnapshotLine>, has_earlier: boolean, has_later: boolean, };

export type SnapshotQuery = { turn_index: number, snapshot_id: number, 
/**
 * The spans to highlight; the page is positioned at the first. If empty, the spans shown to the turn are used.
 */
highlights: { start: number, end: number }[], 
/**
 * The number of additional pages to include before that position.
 */
pages_before: number, 
/**
 * The number of additional pages to include after that position.
 */
pages_after: number, };

export type Source = { 
/**
 * The citation number, from 1. It is stable within a conversation.
 */
n: number, 
/**
 * A `file:` URL for the user's own files.
 */
url: string, title: string, 
/**
 * The host, or a file's path relative to its attachment.
 */
site: string, origin: Origin, author: string | null, 
/**
 * `YYYY-MM-DD`.
 */
published: string | null, work: Publication, 
/**
 * RFC 3339.
 */
fetched: string, seen: Coverage, 
/**
 * `coverage` as formatted text, such as "passages from 6 of 140 pages".
 */
extent: string, caveats: Array<Caveat>, 
/**
 * The omissions of its document as formatted text, such as "hidden sheets were left out".
 */
omissions?: Array<string>, 
/**
 * The snapshot that holds its text. A page that changes keeps its `number` and gets a new snapshot.
 */
copy: number, };

/**
 * Text that the user selected in a snapshot.
 */
export type SourceSelection = { source_number: number, snapshot_id: number, text: string, 
/**
 * The text directly before `text`, which tells its occurrences apart. It can be empty.
 */
preceding_text: string, };

/**
 * Usage as it counts against a cost limit.
 */
export type Spending = { usd: number, 
/**
 * Tokens of models whose price is unknown.
 */
unpriced_tokens: number, 
/**
 * The assumed cost of `unpriced_tokens`. Format 1 records lack it.
 */
assumed_usd?: number, };

export type Status = "running" | "answered" | "partial" | "failed" | "stopped" | "interrupted";

/**
 * One column of a table. Both lists have an element for each row below the header.
 */
export type TableColumn = { kind: ColumnKind, 
/**
 * An amount in its own unit, or a date as a fractional year. Null for text and for a range.
 */
values: Array<number | null>, 
/**
 * Compatible units are converted, and other units are grouped. Null for text.
 */
sort_keys: Array<number | null>, };

/**
 * How the window shows one table.
 */
export type TableView = { turn_index: number, 
/**
 * Among the tables of the turn, in document order.
 */
table_index: number, 
/**
 * A permutation of the indexes of the rows below the header.
 */
row_order: Array<number>, charts: Array<ChartImage>, };

/**
 * One model call or tool call in a turn's trace.
 */
export type TraceStep = { 
/**
 * The tool's name, or null for a model call.
 */
tool: string | null, 
/**
 * The step's title.
 */
summary: string, 
/**
 * A tool call's arguments. For a model call, the text added to the context since the previous call.
 */
input: unknown, output: string, is_error: boolean, 
/**
 * 0 for the main agent, and from 1 for subagents.
 */
thread: number, 
/**
 * Relative to the start of the turn.
 */
started_ms: number, 
/**
 * Null while the step is running.
 */
ms: number | null, 
/**
 * Set for model calls and searches.
 */
usage: Usage | null, };

/**
 * A question with its answer. Its serialized fields are part of the JSON export.
 */
export type Turn = { index: number, question: string, 
/**
 * RFC 3339.
 */
asked: string, mode: Mode, 
/**
 * The display names of the attachments added with this question.
 */
attached: Array<string>, web: boolean, model: string | null, status: Status, 
/**
 * Empty until it is complete; partial text arrives as [`TurnUpdate::Draft`]. The turn runs on while it is judged.
 */
answer: Array<Block>, claims: Array<CheckedClaim>, 
/**
 * Whether `answer` is the user's edit instead of the original.
 */
is_edited?: boolean, 
/**
 * Whether the editor has stored changes that are not in `answer` yet.
 */
has_edit_draft?: boolean, 
/**
 * The columns of each table of `answer`, in document order.
 */
tables?: Array<Array<TableColumn>>, 
/**
 * A one-line count of `claims` by result.
 */
tally: string | null, repairs: Array<Repair>, 
/**
 * The sources shown in this turn or cited by it, sorted by number.
 */
sources: Array<Source>, 
/**
 * The cited source numbers, in order of first use.
 */
cited: Array<number>, unread: Array<FailedSource>, notices: Array<string>, 
/**
 * Whether one of `notices` reports private text that was withheld for lack of consent.
 */
has_withheld_text?: boolean, plan: Array<PlanItem>, notes: Array<Note>, guidance: Array<string>, 
/**
 * Follow-up questions suggested by the model.
 */
follow_ups: Array<string>, sent: Array<EgressRecord>, usage: Usage, ms: number, error: AppError | null, };

export type TurnInput = { "reply": Array<string> | null } | { "guidance": string } | "answer_now";

/**
 * A streamed update of a running turn. The first is a `turn`, and the last is the only `ended`.
 */
export type TurnUpdate = { "type": "turn", conversation: string, turn: Turn, } | { "type": "activity", text: string, } | { "type": "draft", kept_block_count: number, blocks: Array<Block>, sources: Array<Source>, } | { "type": "prompt", prompt: UserInputRequest | null, } | { "type": "ended", conversation: string, turn: Turn, };

export type Usage = { 
/**
 * Includes cached tokens.
 */
input_tokens: number, output_tokens: number, 
/**
 * Null if the model's price is unknown.
 */
cost_usd: number | null, 
/**
 * What the calls without a price count against the cost limits.
 */
assumed_cost_usd?: number, };

/**
 * A question or approval that blocks the turn until a [`TurnInput::Reply`] arrives.
 */
export type UserInputRequest = { "type": "clarify", question: string, } | { "type": "plan", steps: Array<string>, step_cost_usd: number | null, report_cost_usd: number | null, cost_limit_usd: number, } | { "type": "columns", columns: Array<string>, } | { "type": "write", path: string, content: string, overwrites_file: boolean, } | { "type": "add_to_about_me", fact: string, } | { "type": "follow_link", url: string, } | { "type": "consent", attachments: Array<AttachmentEntry>, 
/**
 * Whether any of them belongs to another conversation, from which the turn recalls.
 */
has_recalled_text: boolean, recipient_kind: RecipientKind, service_name: string, host: string, };

export type UserSettings = { model: ModelChoice | null, 
/**
 * For model calls outside the agent loop. Defaults to `model`.
 */
helper: ModelChoice | null, fallback: ModelChoice | null, 
/**
 * Service ids, in the order in which they are tried.
 */
engines: Array<string>, 
/**
 * The base URLs of self-hosted services, by service id.
 */
addresses: { [key in string]: string }, sites: SiteRules, caps: Limits, about_me: string, uses_memory: boolean, };

export type Verdict = "found" | "calculated" | "unclear" | "uncited" | "not_found";

export type Warning = { 
/**
 * Shown in red if true, and in amber otherwise.
 */
is_alarm: boolean, 
/**
 * The short text shown beside the claim.
 */
label: string, };

export type WorkKind = "article" | "preprint" | "conference_paper" | "chapter" | "book" | "report" | "thesis" | "web_page" | "document";
