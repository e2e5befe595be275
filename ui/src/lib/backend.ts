// Generated from the footnote-protocol crate by `npm run protocol`. Do not edit.
// The IPC client. A function that fails rejects with an `AppError`; see `toAppError`.

import { Channel, invoke } from '@tauri-apps/api/core';

import type {
  AnswerContent,
  ApiKeyMatch,
  AskRequest,
  Attachment,
  AttachmentEntry,
  ChartImage,
  ConsentGrant,
  ContentHash,
  Conversation,
  ConversationPage,
  ConversationPatch,
  DoctorReport,
  DragEvent,
  Evidence,
  ExportPreview,
  ExportRequest,
  FileScope,
  LibraryPage,
  LibraryQuery,
  MathElement,
  MemoryRecord,
  MenuItem,
  ModelChoice,
  OriginalQuery,
  OriginalView,
  PendingAttachment,
  PreferenceValue,
  Preferences,
  ProjectSummary,
  ReferenceRecord,
  ReferenceView,
  RestoreReport,
  SettingsPatch,
  SettingsView,
  Shortcut,
  SnapshotPage,
  SnapshotQuery,
  SourceSelection,
  TraceStep,
  Turn,
  TurnInput,
  TurnUpdate,
} from './protocol';

/**
 * Runs a turn. Fails only if the turn cannot start or panics. The command can return before the last
 * updates are delivered, so only the `ended` update signals the end of the turn.
 */
export function askQuestion(request: AskRequest, onUpdate: (message: TurnUpdate) => void): Promise<void> {
  return invoke('ask_question', { request, onUpdate: new Channel(onUpdate) });
}

/**
 * Stops the running turn or double-check of a conversation.
 */
export function stopTurn(conversationId: string): Promise<void> {
  return invoke('stop_turn', { conversationId });
}

/**
 * Sends a reply, guidance or an "answer now" request to the running turn.
 */
export function sendTurnInput(conversationId: string, input: TurnInput): Promise<void> {
  return invoke('send_turn_input', { conversationId, input });
}

/**
 * Runs the judge on the claims of a finished turn, and returns the turn with the judgements. The
 * only updates are requests for consent.
 */
export function doubleCheckTurn(conversationId: string, turnIndex: number, onUpdate: (message: TurnUpdate) => void): Promise<Turn> {
  return invoke('double_check_turn', { conversationId, turnIndex, onUpdate: new Channel(onUpdate) });
}

/**
 * Returns the stored draft of an answer if there is one, or else its current version.
 */
export function loadAnswerContent(conversationId: string, turnIndex: number): Promise<AnswerContent> {
  return invoke('load_answer_content', { conversationId, turnIndex });
}

/**
 * Returns an answer as it was before any edit.
 */
export function loadOriginalAnswer(conversationId: string, turnIndex: number): Promise<AnswerContent> {
  return invoke('load_original_answer', { conversationId, turnIndex });
}

/**
 * Stores the editor's content for recovery after a crash, or removes it if `draft` is null. Does nothing for a
 * private conversation.
 */
export function saveEditDraft(conversationId: string, turnIndex: number, draft: AnswerContent | null): Promise<void> {
  return invoke('save_edit_draft', { conversationId, turnIndex, draft });
}

/**
 * Replaces an answer, checks it by the rules and removes its draft.
 */
export function editAnswer(conversationId: string, turnIndex: number, content: AnswerContent): Promise<Turn> {
  return invoke('edit_answer', { conversationId, turnIndex, content });
}

/**
 * Makes the original answer the current version again.
 */
export function restoreOriginalAnswer(conversationId: string, turnIndex: number): Promise<Turn> {
  return invoke('restore_original_answer', { conversationId, turnIndex });
}

/**
 * Runs the judge, if it is enabled, on the changed claims without a ruling. The only updates are requests for
 * consent.
 */
export function judgeEditedClaims(conversationId: string, turnIndex: number, onUpdate: (message: TurnUpdate) => void): Promise<Turn> {
  return invoke('judge_edited_claims', { conversationId, turnIndex, onUpdate: new Channel(onUpdate) });
}

/**
 * Clears the warning of a claim with a note, which can be empty. A null `note` brings the warning back.
 */
export function reviewClaim(conversationId: string, turnIndex: number, claimIndex: number, note: string | null): Promise<Turn> {
  return invoke('review_claim', { conversationId, turnIndex, claimIndex, note });
}

/**
 * Returns the passage of a snapshot that the user selected.
 */
export function locateSourceSelection(conversationId: string, selection: SourceSelection): Promise<Evidence> {
  return invoke('locate_source_selection', { conversationId, selection });
}

/**
 * Returns up to `limit` conversations that match `query`. An empty query matches all.
 */
export function listConversations(query: string, limit: number): Promise<ConversationPage> {
  return invoke('list_conversations', { query, limit });
}

/**
 * Starts loading the search index in the background, to reduce the latency of the first search.
 */
export function preloadSearchIndex(): Promise<void> {
  return invoke('preload_search_index');
}

/**
 * Returns a conversation with all its turns.
 */
export function getConversation(conversationId: string): Promise<Conversation> {
  return invoke('get_conversation', { conversationId });
}

/**
 * Changes the title, the pinned state or the project of a conversation.
 */
export function updateConversation(conversationId: string, patch: ConversationPatch): Promise<void> {
  return invoke('update_conversation', { conversationId, patch });
}

/**
 * Deletes conversations permanently. Unknown IDs are ignored, because at launch the window repeats the
 * deletions that were pending when it closed.
 */
export function deleteConversations(conversationIds: Array<string>): Promise<void> {
  return invoke('delete_conversations', { conversationIds });
}

/**
 * Returns the model calls and tool calls of a turn.
 */
export function getTrace(conversationId: string, turnIndex: number): Promise<Array<TraceStep>> {
  return invoke('get_trace', { conversationId, turnIndex });
}

/**
 * Returns part of the stored text of a source.
 */
export function getSnapshotPage(conversationId: string, query: SnapshotQuery): Promise<SnapshotPage> {
  return invoke('get_snapshot_page', { conversationId, query });
}

/**
 * Returns a rendered page or a grid of a source, or null if it can be shown only as text.
 */
export function getOriginalView(conversationId: string, query: OriginalQuery): Promise<OriginalView | null> {
  return invoke('get_original_view', { conversationId, query });
}

/**
 * Returns up to `limit` memory records that match `query`.
 */
export function searchMemories(query: string, limit: number): Promise<Array<MemoryRecord>> {
  return invoke('search_memories', { query, limit });
}

/**
 * Returns the references that a turn cites, or that any turn cites, in order of first citation.
 */
export function listReferences(conversationId: string, turnIndex: number | null): Promise<Array<ReferenceView>> {
  return invoke('list_references', { conversationId, turnIndex });
}

/**
 * Returns the reference of one source, cited or not.
 */
export function getReference(conversationId: string, sourceNumber: number): Promise<ReferenceView> {
  return invoke('get_reference', { conversationId, sourceNumber });
}

/**
 * Replaces the reference of a source in every turn and export. Null restores the original.
 */
export function correctReference(conversationId: string, sourceNumber: number, record: ReferenceRecord | null): Promise<void> {
  return invoke('correct_reference', { conversationId, sourceNumber, record });
}

/**
 * Sends `doi` to Crossref and returns its record, without saving it.
 */
export function lookUpDoi(conversationId: string, sourceNumber: number, doi: string): Promise<ReferenceRecord> {
  return invoke('look_up_doi', { conversationId, sourceNumber, doi });
}

/**
 * Opens a dialog for selecting files or directories. Returns an empty list if the user cancels.
 */
export function pickAttachments(pickDirectories: boolean): Promise<Array<PendingAttachment>> {
  return invoke('pick_attachments', { pickDirectories });
}

/**
 * Streams the events of files dragged over the window. Replaces any earlier subscription.
 */
export function subscribeToDragEvents(onEvent: (message: DragEvent) => void): Promise<void> {
  return invoke('subscribe_to_drag_events', { onEvent: new Channel(onEvent) });
}

/**
 * Opens an attached file in the system's default application.
 */
export function openAttachment(conversationId: string, sourceNumber: number): Promise<void> {
  return invoke('open_attachment', { conversationId, sourceNumber });
}

/**
 * Returns the attachments that the next turn of a conversation can use, except its project's.
 */
export function listAttachments(conversationId: string): Promise<Array<AttachmentEntry>> {
  return invoke('list_attachments', { conversationId });
}

/**
 * Excludes an attachment, and the turns that used it, from the later turns of a conversation.
 */
export function removeAttachment(conversationId: string, attachmentId: ContentHash): Promise<void> {
  return invoke('remove_attachment', { conversationId, attachmentId });
}

/**
 * Returns which attachments may be sent to which hosts.
 */
export function listConsentGrants(): Promise<Array<ConsentGrant>> {
  return invoke('list_consent_grants');
}

/**
 * Withdraws the consent to send one attachment to one host.
 */
export function withdrawConsent(attachmentId: ContentHash, host: string): Promise<void> {
  return invoke('withdraw_consent', { attachmentId, host });
}

/**
 * Creates a project without attachments. Fails if `name` is blank or is that of another project.
 */
export function createProject(name: string): Promise<ProjectSummary> {
  return invoke('create_project', { name });
}

/**
 * Fails if `name` is blank or is that of another project.
 */
export function renameProject(projectId: string, name: string): Promise<void> {
  return invoke('rename_project', { projectId, name });
}

/**
 * Removes a project and keeps its conversations.
 */
export function dissolveProject(projectId: string): Promise<void> {
  return invoke('dissolve_project', { projectId });
}

/**
 * Returns the files and directories that were added to a project.
 */
export function listProjectAttachments(projectId: string): Promise<Array<AttachmentEntry>> {
  return invoke('list_project_attachments', { projectId });
}

/**
 * Adds files and directories that the user selected or dropped.
 */
export function addProjectAttachments(projectId: string, attachments: Array<Attachment>): Promise<void> {
  return invoke('add_project_attachments', { projectId, attachments });
}

/**
 * Adds one of a conversation's own attachments to its project.
 */
export function shareAttachment(conversationId: string, attachmentId: ContentHash): Promise<void> {
  return invoke('share_attachment', { conversationId, attachmentId });
}

/**
 * Removes an attachment from a project and from each of its conversations.
 */
export function removeProjectAttachment(projectId: string, attachmentId: ContentHash): Promise<void> {
  return invoke('remove_project_attachment', { projectId, attachmentId });
}

/**
 * Returns one page of the files in `scope`, with their states and the progress of reading them.
 */
export function listFiles(scope: FileScope, query: LibraryQuery): Promise<LibraryPage> {
  return invoke('list_files', { scope, query });
}

/**
 * Starts reading the new and changed files in `scope` in the background.
 */
export function startReadingFiles(scope: FileScope, shouldRetryFailures: boolean): Promise<void> {
  return invoke('start_reading_files', { scope, shouldRetryFailures });
}

/**
 * Stops reading the files in `scope`, and keeps what has been read.
 */
export function stopReadingFiles(scope: FileScope): Promise<void> {
  return invoke('stop_reading_files', { scope });
}

/**
 * Downloads the OCR models, or resumes their download, and streams the progress from 0 to 1.
 */
export function downloadOcrModels(onProgress: (message: number) => void): Promise<void> {
  return invoke('download_ocr_models', { onProgress: new Channel(onProgress) });
}

/**
 * Returns the settings, the state of each service and this month's spending.
 */
export function getSettings(): Promise<SettingsView> {
  return invoke('get_settings');
}

/**
 * Validates and saves one setting.
 */
export function updateSettings(patch: SettingsPatch): Promise<SettingsView> {
  return invoke('update_settings', { patch });
}

/**
 * Validates a key and stores it in the keychain. Without a service ID, the key's prefix determines it.
 */
export function saveKey(serviceId: string | null, key: string): Promise<SettingsView> {
  return invoke('save_key', { serviceId, key });
}

/**
 * Returns the first API key in `text`, recognized by its prefix and shape.
 */
export function findApiKey(text: string): Promise<ApiKeyMatch | null> {
  return invoke('find_api_key', { text });
}

/**
 * Removes the key of a service.
 */
export function removeKey(serviceId: string): Promise<SettingsView> {
  return invoke('remove_key', { serviceId });
}

/**
 * Keeps in memory, until the app exits, the last valid key that the keychain failed to store.
 */
export function useValidatedKey(): Promise<SettingsView> {
  return invoke('use_validated_key');
}

/**
 * Obtains an OpenRouter key through the system browser. Returns when the user has signed in.
 */
export function signInWithOauth(): Promise<SettingsView> {
  return invoke('sign_in_with_oauth');
}

/**
 * Selects a model from a server that runs on this computer.
 */
export function useLocalModel(): Promise<SettingsView> {
  return invoke('use_local_model');
}

/**
 * Returns the models that a provider offers.
 */
export function listModels(providerId: string): Promise<Array<ModelChoice>> {
  return invoke('list_models', { providerId });
}

/**
 * Downloads the embedding model for memory search, and streams the progress from 0 to 1.
 */
export function downloadEmbeddingModel(onProgress: (message: number) => void): Promise<SettingsView> {
  return invoke('download_embedding_model', { onProgress: new Channel(onProgress) });
}

/**
 * Tests the keychain, the data directory, the proxy, and each model and search engine of the settings.
 */
export function runDoctor(): Promise<DoctorReport> {
  return invoke('run_doctor');
}

/**
 * Copies the last report of `run_doctor` to the clipboard as plain text.
 */
export function copyDoctorReport(): Promise<void> {
  return invoke('copy_doctor_report');
}

/**
 * Opens a save dialog and writes a backup. Returns its path, or null if the user cancels.
 */
export function createBackup(): Promise<string | null> {
  return invoke('create_backup');
}

/**
 * Opens a file dialog and restores a backup. Returns null if the user cancels.
 */
export function restoreBackup(): Promise<RestoreReport | null> {
  return invoke('restore_backup');
}

/**
 * Returns the messages about storage repairs made since the last call.
 */
export function takeStorageNotices(): Promise<Array<string>> {
  return invoke('take_storage_notices');
}

/**
 * Opens a URL in the system browser. Rejects every scheme except `http` and `https`.
 */
export function openUrl(url: string): Promise<void> {
  return invoke('open_url', { url });
}

/**
 * Opens a save dialog and writes an export. Returns its path, or null if the user cancels.
 */
export function saveExport(request: ExportRequest): Promise<string | null> {
  return invoke('save_export', { request });
}

/**
 * Opens a save dialog and writes the picture of a chart. Returns its path, or null if the user cancels.
 */
export function saveChart(image: ChartImage): Promise<string | null> {
  return invoke('save_chart', { image });
}

/**
 * Copies an export to the clipboard as HTML with a plain-text alternative, or as the text of its file.
 */
export function copyExport(request: ExportRequest): Promise<void> {
  return invoke('copy_export', { request });
}

/**
 * Returns an export for the window to show or print.
 */
export function previewExport(request: ExportRequest): Promise<ExportPreview> {
  return invoke('preview_export', { request });
}

/**
 * Converts a formula to MathML. Returns null if `latex` is invalid or too large.
 */
export function convertFormula(latex: string, isDisplay: boolean): Promise<MathElement | null> {
  return invoke('convert_formula', { latex, isDisplay });
}

/**
 * Opens the system's print dialog.
 */
export function printWindow(): Promise<void> {
  return invoke('print_window');
}

/**
 * Streams the native menu items that the user selects. Replaces any earlier subscription.
 */
export function subscribeToMenuEvents(onItem: (message: MenuItem) => void): Promise<void> {
  return invoke('subscribe_to_menu_events', { onItem: new Channel(onItem) });
}

/**
 * Returns the shortcuts that the native menus do not receive on this platform.
 */
export function listShortcuts(): Promise<Array<Shortcut>> {
  return invoke('list_shortcuts');
}

/**
 * Sets the zoom factor of the web view, where 1 is the actual size.
 */
export function setZoom(factor: number): Promise<void> {
  return invoke('set_zoom', { factor });
}

/**
 * Returns the user guide as HTML.
 */
export function renderUserGuide(): Promise<string> {
  return invoke('render_user_guide');
}

/**
 * Returns the content of `window.json`.
 */
export function getPreferences(): Promise<Preferences> {
  return invoke('get_preferences');
}

/**
 * Stores one entry of `window.json`.
 */
export function setPreference(key: string, value: PreferenceValue): Promise<void> {
  return invoke('set_preference', { key, value });
}
