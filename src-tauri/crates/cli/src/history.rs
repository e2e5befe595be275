//! The `history` command: lists the stored conversations.

use clap::Args;
use footnote_domain::Turn;
use footnote_engine::{Engine, Result};
use serde_json::{Value, json};

use crate::terminal::print_stdout;

#[derive(Args)]
pub struct HistoryOptions {
    #[arg(long)]
    json: bool,
    /// With each turn's tools, time and cost
    #[arg(long = "turns", requires = "json")]
    include_turns: bool,
}

pub fn run_history(engine: &Engine, options: HistoryOptions) -> Result<()> {
    let summaries = engine.list_conversations()?;
    if !options.json {
        for summary in summaries {
            let status = format!("{:?}", summary.status).to_lowercase();
            print_stdout(format!("{}  {status:<11}  {}", summary.id, summary.title));
        }
        return Ok(());
    }
    let mut conversations = Vec::new();
    for summary in summaries {
        let mut conversation = json!({ "id": summary.id, "title": summary.title, "status": summary.status });
        if options.include_turns {
            let turns = engine.list_turns_with_tools(&summary.id)?;
            conversation["turns"] = turns.iter().map(|(turn, tool_names)| build_turn_json(turn, tool_names)).collect();
        }
        conversations.push(conversation);
    }
    print_stdout(Value::from(conversations));
    Ok(())
}

fn build_turn_json(turn: &Turn, tool_names: &[String]) -> Value {
    json!({
        "question": turn.question,
        "asked": turn.started_at,
        "mode": turn.mode,
        "model": turn.model,
        "status": turn.status,
        "tools": tool_names,
        "ms": turn.duration_ms,
        "usage": turn.usage,
    })
}
