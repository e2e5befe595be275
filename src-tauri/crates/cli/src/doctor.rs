//! The `doctor` command: tests the keychain, the data directory, the proxy, the models and the search engines.

use clap::Args;
use footnote_engine::{Engine, Result};
use serde_json::json;

use crate::terminal::print_stdout;

#[derive(Args)]
pub struct DoctorOptions {
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

/// Returns false if a probe failed.
pub async fn run_doctor(engine: Result<&Engine>, options: DoctorOptions) -> bool {
    let report = footnote_engine::run_doctor(engine.cloned()).await;
    if options.json {
        print_stdout(json!(report));
    } else {
        print_stdout(&report);
    }
    !report.has_failure()
}
