//! The `replay` command: recomputes a recorded turn and prints how it differs from the recording.

use std::{num::NonZeroU32, path::Path};

use clap::Args;
use footnote_domain::CliMessage;
use footnote_engine::{Difference, Engine, LiveReplayResult, Recording, ReplayResult, Result};
use serde_json::json;

use crate::{
    terminal::{print_stderr, print_stdout, print_storage_notices},
    turn_result::TurnResult,
};

#[derive(Args)]
pub struct ReplayOptions {
    /// A conversation's id, a problem report, or a JSON export
    #[arg(value_name = "ID|FILE")]
    id_or_path: String,
    /// Which answer, counted from 1 [default: the last]
    #[arg(long = "turn", value_name = "N")]
    turn_number: Option<NonZeroU32>,
    /// Send each recorded context to the configured model again
    #[arg(long = "live-model")]
    use_live_model: bool,
    #[arg(long)]
    json: bool,
}

pub async fn run_replay(options: ReplayOptions) -> Result<()> {
    let path = Path::new(&options.id_or_path);
    let is_file = path.is_file() || options.id_or_path.contains(['.', '/']);
    let turn_index = options.turn_number.map(|number| number.get() - 1);
    // Replaying a file offline does not open the history database, which the window may have locked.
    let engine = (options.use_live_model || !is_file).then(Engine::from_environment).transpose()?;
    let recording = match &engine {
        Some(engine) if !is_file => Recording::from_history(engine, &options.id_or_path),
        _ => Recording::from_file(path),
    };
    if let Some(engine) = &engine {
        print_storage_notices(engine);
    }
    let recording = recording?;

    let ReplayResult { turn, steps, is_rechecked, differences } = recording.replay_turn(turn_index)?;
    let live_result = match &engine {
        Some(engine) if options.use_live_model => Some(engine.replay_with_live_model(&recording, turn_index).await?),
        _ => None,
    };
    let turn_result = TurnResult { conversation_id: options.id_or_path, turn, steps };
    if options.json {
        let mut object = turn_result.to_json();
        object["is_rechecked"] = json!(is_rechecked);
        object["differences"] = json!(differences);
        object["live"] = json!(live_result);
        print_stdout(object);
        return Ok(());
    }

    for step in &turn_result.steps {
        print_stderr(&step.summary);
    }
    turn_result.print_text();
    let heading = if !is_rechecked {
        CliMessage::ReplayNotRechecked
    } else if differences.is_empty() {
        CliMessage::ReplayMatches
    } else {
        CliMessage::ReplayDiffers
    };
    print_differences(heading, &differences);
    if let Some(LiveReplayResult { call_count, differences, .. }) = live_result {
        print_differences(
            CliMessage::LiveReplayFinished { call_count, difference_count: differences.len() },
            &differences,
        );
    }
    Ok(())
}

fn print_differences(heading: CliMessage, differences: &[Difference]) {
    print_stdout(format!("\n{heading}"));
    for Difference { label, recorded_text, replayed_text } in differences {
        let removed_lines = recorded_text.replace('\n', "\n- ");
        let added_lines = replayed_text.replace('\n', "\n+ ");
        print_stdout(format!("\n{label}\n- {removed_lines}\n+ {added_lines}"));
    }
}
