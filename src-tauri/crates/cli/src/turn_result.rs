//! Renders a finished turn as text or as JSON.

use footnote_domain::{AppError, CliMessage, Mode, Source, Status, TraceStep, Turn, Usage};
use footnote_markdown::render_markdown;
use serde_json::{Value, json};

use crate::terminal::{print_stderr, print_stdout};

pub struct TurnResult {
    pub conversation_id: String,
    pub turn: Turn,
    pub steps: Vec<TraceStep>,
}

impl TurnResult {
    pub fn to_json(&self) -> Value {
        let Self { conversation_id, turn, steps } = self;
        let tool_steps = steps.iter().filter(|step| step.tool.is_some());
        let mut object = json!({
            "conversation": conversation_id,
            "status": turn.status,
            "mode": turn.mode,
            "answer": render_markdown(&turn.answer),
            "sources": turn.sources.iter().map(build_source_json).collect::<Value>(),
            "unread": turn.failed_sources,
            "notices": turn.notices,
            "claims": turn.claims,
            "repairs": turn.repairs,
            "steps": tool_steps.map(build_step_json).collect::<Value>(),
            "usage": turn.usage,
        });
        if let Some(data) = &turn.data {
            object["data"] = data.clone();
        }
        if let Some(error) = &turn.error {
            object["error"] = json!(error.to_summary());
        }
        object
    }

    /// Prints the answer, its sources and its warnings to standard output, and notices and errors to standard error.
    pub fn print_text(&self) {
        let turn = &self.turn;
        if turn.mode == Mode::Quotes && !turn.cited_numbers.is_empty() {
            print_stdout(format!("{}\n", CliMessage::QuotesHeading));
        }
        if !turn.answer.is_empty() {
            print_stdout(format!("{}\n", render_markdown(&turn.answer)));
        }
        for source in turn.sources.iter().filter(|source| turn.cited_numbers.contains(&source.number)) {
            print_stdout(format_source(source));
        }
        if let Some(tally) = &turn.tally {
            print_stdout(format!("\n{tally}."));
        }
        for checked_claim in &turn.claims {
            if let Some(warning) = &checked_claim.warning {
                let reason = checked_claim.get_warning_reason().unwrap_or_default();
                print_stdout(format!("⚠ {}: {} {reason}", warning.label, checked_claim.claim.text));
            }
        }
        turn.repairs.iter().for_each(print_stdout);
        for failed_source in &turn.failed_sources {
            let message = CliMessage::SourceFailed { name: failed_source.name.clone() };
            print_stderr(format!("{message} {}", failed_source.reason));
        }
        turn.notices.iter().for_each(print_stderr);
        if let Some(error) = &turn.error {
            print_stderr(error);
        }
    }
}

/// Builds the `--json` output for a turn that could not start.
pub fn build_error_json(error: &AppError) -> Value {
    let zero_usage = Usage { cost_usd: Some(0.0), ..Usage::default() };
    json!({
        "conversation": null,
        "status": Status::Failed,
        "answer": "",
        "sources": [],
        "unread": [],
        "claims": [],
        "steps": [],
        "usage": zero_usage,
        "error": error.to_summary(),
    })
}

fn build_source_json(source: &Source) -> Value {
    json!({
        "n": source.number,
        "url": source.url,
        "title": source.title,
        "origin": source.origin,
        "extent": source.extent,
        "caveats": source.caveats,
        "omissions": source.omissions,
    })
}

fn build_step_json(step: &TraceStep) -> Value {
    json!({
        "tool": step.tool,
        "input": step.input,
        "output": step.output,
        "is_error": step.is_error,
        "ms": step.duration_ms,
    })
}

fn format_source(source: &Source) -> String {
    let limitations = source.format_limitations();
    let labels: String =
        source.origin.format_label().into_iter().chain(limitations).map(|label| format!(" ({label})")).collect();
    format!("[{}] {} {}{labels}", source.number, source.title, source.url)
}
