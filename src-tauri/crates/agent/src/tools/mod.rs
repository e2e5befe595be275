//! The tools. Each has one file with its argument type, one description in `prompts`, and one line in
//! `registry::TOOLS`.

mod calculate;
mod date;
mod dispatch;
mod excerpt;
mod fetch_results;
mod list_directory;
mod output;
mod passage_selection;
mod python_table;
mod read_document;
mod read_file;
mod read_page;
mod recall;
mod registry;
mod run_python;
mod search_sources;
mod take_note;
mod tool;
mod weather;
mod web_search;
mod write_file;

pub use dispatch::{execute_tool_call, run_standalone_tool};
pub use output::{ToolError, ToolOutput};
pub use recall::recall_automatically;
pub use registry::{list_tool_specs, validate_tool_name};
pub use search_sources::{
    build_attachment_overview, list_attached_candidates, list_local_candidates, show_best_passages,
};
pub use web_search::truncate_query;
