//! The declaration of every IPC command.

/// Invokes the macro `$generator` with the list of all commands. Each has this form:
///
/// ```text
/// /// Documentation, which is copied to the TypeScript client.
/// fn name(argument: Type, ...) -> Output[, channel callback_name: Message];
/// ```
///
/// Every command is asynchronous and can fail with an `AppError`. A channel streams messages to the window.
/// Type names resolve at the call site, which must import all of `footnote_domain` and `footnote_protocol`.
///
/// There are two generators: `src-tauri/src/ipc.rs` for the Tauri commands, and `tests/typescript.rs` for the client.
#[macro_export]
macro_rules! expand_commands {
    ($generator:ident) => {
        $generator! {
            // Turns

            /// Runs a turn. Fails only if the turn cannot start or panics. The command can return before the last
            /// updates are delivered, so only the `ended` update signals the end of the turn.
            fn ask_question(request: AskRequest) -> (), channel on_update: TurnUpdate;
            /// Stops the running turn or double-check of a conversation.
            fn stop_turn(conversation_id: String) -> ();
            /// Sends a reply, guidance or an "answer now" request to the running turn.
            fn send_turn_input(conversation_id: String, input: TurnInput) -> ();
            /// Runs the judge on the claims of a finished turn, and returns the turn with the judgements. The
            /// only updates are requests for consent.
            fn double_check_turn(conversation_id: String, turn_index: u32) -> Turn, channel on_update: TurnUpdate;

            // Editing

            /// Returns the stored draft of an answer if there is one, or else its current version.
            fn load_answer_content(conversation_id: String, turn_index: u32) -> AnswerContent;
            /// Returns an answer as it was before any edit.
            fn load_original_answer(conversation_id: String, turn_index: u32) -> AnswerContent;
            /// Stores the editor's content for recovery after a crash, or removes it if `draft` is null. Does nothing for a
            /// private conversation.
            fn save_edit_draft(conversation_id: String, turn_index: u32, draft: Option<AnswerContent>) -> ();
            /// Replaces an answer, checks it by the rules and removes its draft.
            fn edit_answer(conversation_id: String, turn_index: u32, content: AnswerContent) -> Turn;
            /// Makes the original answer the current version again.
            fn restore_original_answer(conversation_id: String, turn_index: u32) -> Turn;
            /// Runs the judge, if it is enabled, on the changed claims without a ruling. The only updates are requests for
            /// consent.
            fn judge_edited_claims(conversation_id: String, turn_index: u32) -> Turn, channel on_update: TurnUpdate;
            /// Clears the warning of a claim with a note, which can be empty. A null `note` brings the warning back.
            fn review_claim(conversation_id: String, turn_index: u32, claim_index: u32, note: Option<String>) -> Turn;
            /// Returns the passage of a snapshot that the user selected.
            fn locate_source_selection(conversation_id: String, selection: SourceSelection) -> Evidence;

            // History

            /// Returns up to `limit` conversations that match `query`. An empty query matches all.
            fn list_conversations(query: String, limit: usize) -> ConversationPage;
            /// Starts loading the search index in the background, to reduce the latency of the first search.
            fn preload_search_index() -> ();
            /// Returns a conversation with all its turns.
            fn get_conversation(conversation_id: String) -> Conversation;
            /// Changes the title, the pinned state or the project of a conversation.
            fn update_conversation(conversation_id: String, patch: ConversationPatch) -> ();
            /// Deletes conversations permanently. Unknown IDs are ignored, because at launch the window repeats the
            /// deletions that were pending when it closed.
            fn delete_conversations(conversation_ids: Vec<String>) -> ();
            /// Returns the model calls and tool calls of a turn.
            fn get_trace(conversation_id: String, turn_index: u32) -> Vec<TraceStep>;
            /// Returns part of the stored text of a source.
            fn get_snapshot_page(conversation_id: String, query: SnapshotQuery) -> SnapshotPage;
            /// Returns a rendered page or a grid of a source, or null if it can be shown only as text.
            fn get_original_view(conversation_id: String, query: OriginalQuery) -> Option<OriginalView>;
            /// Returns up to `limit` memory records that match `query`.
            fn search_memories(query: String, limit: usize) -> Vec<MemoryRecord>;

            // References

            /// Returns the references that a turn cites, or that any turn cites, in order of first citation.
            fn list_references(conversation_id: String, turn_index: Option<u32>) -> Vec<ReferenceView>;
            /// Returns the reference of one source, cited or not.
            fn get_reference(conversation_id: String, source_number: u32) -> ReferenceView;
            /// Replaces the reference of a source in every turn and export. Null restores the original.
            fn correct_reference(conversation_id: String, source_number: u32, record: Option<ReferenceRecord>) -> ();
            /// Sends `doi` to Crossref and returns its record, without saving it.
            fn look_up_doi(conversation_id: String, source_number: u32, doi: String) -> ReferenceRecord;

            // Attachments

            /// Opens a dialog for selecting files or directories. Returns an empty list if the user cancels.
            fn pick_attachments(pick_directories: bool) -> Vec<PendingAttachment>;
            /// Streams the events of files dragged over the window. Replaces any earlier subscription.
            fn subscribe_to_drag_events() -> (), channel on_event: DragEvent;
            /// Opens an attached file in the system's default application.
            fn open_attachment(conversation_id: String, source_number: u32) -> ();
            /// Returns the attachments that the next turn of a conversation can use, except its project's.
            fn list_attachments(conversation_id: String) -> Vec<AttachmentEntry>;
            /// Excludes an attachment, and the turns that used it, from the later turns of a conversation.
            fn remove_attachment(conversation_id: String, attachment_id: ContentHash) -> ();
            /// Returns which attachments may be sent to which hosts.
            fn list_consent_grants() -> Vec<ConsentGrant>;
            /// Withdraws the consent to send one attachment to one host.
            fn withdraw_consent(attachment_id: ContentHash, host: String) -> ();

            // Projects

            /// Creates a project without attachments. Fails if `name` is blank or is that of another project.
            fn create_project(name: String) -> ProjectSummary;
            /// Fails if `name` is blank or is that of another project.
            fn rename_project(project_id: String, name: String) -> ();
            /// Removes a project and keeps its conversations.
            fn dissolve_project(project_id: String) -> ();
            /// Returns the files and directories that were added to a project.
            fn list_project_attachments(project_id: String) -> Vec<AttachmentEntry>;
            /// Adds files and directories that the user selected or dropped.
            fn add_project_attachments(project_id: String, attachments: Vec<Attachment>) -> ();
            /// Adds one of a conversation's own attachments to its project.
            fn share_attachment(conversation_id: String, attachment_id: ContentHash) -> ();
            /// Removes an attachment from a project and from each of its conversations.
            fn remove_project_attachment(project_id: String, attachment_id: ContentHash) -> ();

            // File lists

            /// Returns one page of the files in `scope`, with their states and the progress of reading them.
            fn list_files(scope: FileScope, query: LibraryQuery) -> LibraryPage;
            /// Starts reading the new and changed files in `scope` in the background.
            fn start_reading_files(scope: FileScope, should_retry_failures: bool) -> ();
            /// Stops reading the files in `scope`, and keeps what has been read.
            fn stop_reading_files(scope: FileScope) -> ();
            /// Downloads the OCR models, or resumes their download, and streams the progress from 0 to 1.
            fn download_ocr_models() -> (), channel on_progress: f32;

            // Settings

            /// Returns the settings, the state of each service and this month's spending.
            fn get_settings() -> SettingsView;
            /// Validates and saves one setting.
            fn update_settings(patch: SettingsPatch) -> SettingsView;
            /// Validates a key and stores it in the keychain. Without a service ID, the key's prefix determines it.
            fn save_key(service_id: Option<String>, key: String) -> SettingsView;
            /// Returns the first API key in `text`, recognized by its prefix and shape.
            fn find_api_key(text: String) -> Option<ApiKeyMatch>;
            /// Removes the key of a service.
            fn remove_key(service_id: String) -> SettingsView;
            /// Keeps in memory, until the app exits, the last valid key that the keychain failed to store.
            fn use_validated_key() -> SettingsView;
            /// Obtains an OpenRouter key through the system browser. Returns when the user has signed in.
            fn sign_in_with_oauth() -> SettingsView;
            /// Selects a model from a server that runs on this computer.
            fn use_local_model() -> SettingsView;
            /// Returns the models that a provider offers.
            fn list_models(provider_id: String) -> Vec<ModelChoice>;
            /// Downloads the embedding model for memory search, and streams the progress from 0 to 1.
            fn download_embedding_model() -> SettingsView, channel on_progress: f32;
            /// Tests the keychain, the data directory, the proxy, and each model and search engine of the settings.
            fn run_doctor() -> DoctorReport;
            /// Copies the last report of `run_doctor` to the clipboard as plain text.
            fn copy_doctor_report() -> ();

            // Storage

            /// Opens a save dialog and writes a backup. Returns its path, or null if the user cancels.
            fn create_backup() -> Option<String>;
            /// Opens a file dialog and restores a backup. Returns null if the user cancels.
            fn restore_backup() -> Option<RestoreReport>;
            /// Returns the messages about storage repairs made since the last call.
            fn take_storage_notices() -> Vec<String>;

            // Browser and export

            /// Opens a URL in the system browser. Rejects every scheme except `http` and `https`.
            fn open_url(url: String) -> ();
            /// Opens a save dialog and writes an export. Returns its path, or null if the user cancels.
            fn save_export(request: ExportRequest) -> Option<String>;
            /// Opens a save dialog and writes the picture of a chart. Returns its path, or null if the user cancels.
            fn save_chart(image: ChartImage) -> Option<String>;
            /// Copies an export to the clipboard as HTML with a plain-text alternative, or as the text of its file.
            fn copy_export(request: ExportRequest) -> ();
            /// Returns an export for the window to show or print.
            fn preview_export(request: ExportRequest) -> ExportPreview;
            /// Converts a formula to MathML. Returns null if `latex` is invalid or too large.
            fn convert_formula(latex: String, is_display: bool) -> Option<MathElement>;
            /// Opens the system's print dialog.
            fn print_window() -> ();

            // Window

            /// Streams the native menu items that the user selects. Replaces any earlier subscription.
            fn subscribe_to_menu_events() -> (), channel on_item: MenuItem;
            /// Returns the shortcuts that the native menus do not receive on this platform.
            fn list_shortcuts() -> Vec<Shortcut>;
            /// Sets the zoom factor of the web view, where 1 is the actual size.
            fn set_zoom(factor: f64) -> ();
            /// Returns the user guide as HTML.
            fn render_user_guide() -> String;
            /// Returns the content of `window.json`.
            fn get_preferences() -> Preferences;
            /// Stores one entry of `window.json`.
            fn set_preference(key: String, value: PreferenceValue) -> ();
        }
    };
}
