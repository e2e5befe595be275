//! The API that the window and the command line share: turn lifecycle, history, settings, keys, export and replay.
//! It depends on neither front end. `Engine` is defined in `engine.rs`, and its methods in one file per topic.

mod about_me;
mod active_turns;
mod answer_edit;
mod api_keys;
mod attachments;
mod backup;
mod blocking;
mod cited_cells;
mod consent;
mod consent_service;
mod conversations;
mod corrections;
mod data_directory;
mod diagnostics;
mod doctor;
mod engine;
mod environment;
mod eval_config;
mod event_sink;
mod export;
mod file_list;
mod files;
mod grid_view;
mod key_detection;
mod key_status;
mod keychain;
mod library;
mod memory_service;
mod model_download;
mod oauth;
mod ocr;
mod original_view;
mod path_redaction;
mod projects;
mod recall;
mod recording;
mod references;
mod replay;
mod service_catalog;
mod services;
mod settings;
mod settings_file;
mod snapshot;
mod source_selection;
mod standalone;
mod table_views;
mod trace;
mod transcript;
mod turn;
mod turn_view;

pub use active_turns::Frontend;
pub use answer_edit::MAX_ANSWER_BYTES;
pub use data_directory::{get_data_directory, get_models_directory};
pub use doctor::run_doctor;
pub use engine::Engine;
pub use export::RichText;
pub use files::{ExportFile, add_missing_extension, build_write_error, write_file};
pub use footnote_agent::{Corpus, PromptVariant, answer_edit::EditInput, resolve_attachment, validate_tool_name};
pub use footnote_markdown::convert_latex;
pub use key_detection::find_api_key;
pub use ocr::download_ocr_models;
pub use recording::Recording;
pub use replay::{Difference, LiveReplayResult, ReplayResult};
pub use standalone::run_standalone_tool;
pub use table_views::build_chart_file;

pub type Result<T> = std::result::Result<T, footnote_domain::AppError>;

/// Renders the user guide as HTML.
pub fn render_user_guide() -> String {
    footnote_export::convert_markdown_to_html(footnote_agent::USER_GUIDE)
}

/// If this process was spawned as an extraction or Python worker, runs that worker and never returns. Both executables
/// must call it before anything else.
pub fn run_worker_if_child() {
    footnote_extraction::serve_if_child();
    footnote_extraction::serve_renderer_if_child();
    footnote_extraction::serve_if_recognition_child();
    footnote_python::serve_if_child();
}
