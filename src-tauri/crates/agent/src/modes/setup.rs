//! What the modes share before research starts: the system prompt, the initial context, and planning calls.

use footnote_domain::{AppError, CallPurpose, LogEntry, Message, Mode, list_scoped_turns};
use itertools::Itertools;
use serde::de::DeserializeOwned;

use crate::{
    about_me::format_about_me,
    agent_context::AgentContext,
    agent_loop::AgentLoop,
    auxiliary_call::{AuxiliaryRequest, request_completion},
    context::{build_history, condense_findings},
    event_sink::MAIN_AGENT_ID,
    json::extract_json,
    tools::{build_attachment_overview, list_tool_specs, recall_automatically},
    truncate::truncate_evenly,
    turn_context::TurnContext,
};

const SYSTEM_PROMPT: &str = include_str!("../../prompts/system.txt");
const SCHEMA_PROMPT: &str = include_str!("../../prompts/schema.txt");
const MAX_RESUMED_FINDINGS_BYTES: usize = 40_000;
/// The limits on the conversation context in the prompt of [`request_proposal`].
const MAX_PROPOSAL_HISTORY_MESSAGES: usize = 4;
const MAX_PROPOSAL_HISTORY_BYTES: usize = 6000;
const MAX_PROPOSAL_FILE_NAMES: usize = 30;

fn substitute_current_date(prompt: &str) -> String {
    prompt.replace("{today}", &jiff::ZonedDateTime::now().date().to_string())
}

/// Joins the base prompt, `mode_prompt`, the answer's schema (for the main agent only) and the user's About me text.
pub fn build_system_prompt(agent: &AgentContext, mode_prompt: &str) -> String {
    let TurnContext { request, config, .. } = &*agent.turn;
    let base_prompt = config.prompt_variant.system_prompt.as_deref().unwrap_or(SYSTEM_PROMPT);
    let mut prompt = format!("{}\n{}", substitute_current_date(base_prompt.trim_end()), mode_prompt.trim_end());
    if let Some(schema) = request.schema.as_ref().filter(|_| agent.is_main_agent()) {
        prompt = format!("{}\n{}", prompt.trim_end(), SCHEMA_PROMPT.replace("{schema}", &schema.to_string()));
    }
    match format_about_me(&config.about_me) {
        Some(about_me_line) => format!("{}\n\n{about_me_line}", prompt.trim()),
        None => prompt.trim().into(),
    }
}

/// Returns the log of the previous turn if `turn` resumes it and it is not withheld, and otherwise an empty log.
pub fn load_resumed_turn(turn: &TurnContext) -> Vec<LogEntry> {
    if !turn.request.should_resume {
        return Vec::new();
    }
    turn.sink.read_log(|log| match list_scoped_turns(log).iter().nth_back(1) {
        Some(previous_turn) if !previous_turn.is_withheld => previous_turn.entries.to_vec(),
        _ => Vec::new(),
    })
}

/// Starts a loop with all available tools. Its context holds either the findings of the resumed turn, or else the
/// attachment overview and any closely related earlier research.
pub async fn start_agent_loop<'a>(agent: &'a AgentContext, mode_prompt: &str) -> AgentLoop<'a> {
    let turn = &agent.turn;
    let system_prompt = build_system_prompt(agent, mode_prompt);
    let agent_loop = AgentLoop::new(agent, system_prompt, list_tool_specs(turn), turn.config.limits.max_steps).await;

    let max_findings_bytes = turn.config.scale_to_context(MAX_RESUMED_FINDINGS_BYTES);
    let mut instructions = Vec::from_iter(turn.gate.find_withholding_instruction().map(String::from));
    if let Some(findings) = condense_findings(&load_resumed_turn(turn), MAIN_AGENT_ID, max_findings_bytes) {
        instructions.push(findings);
    } else {
        instructions.extend(build_attachment_overview(agent).await);
        let request = &turn.request;
        if request.allows_web && !request.should_refresh && request.mode != Mode::Check {
            instructions.extend(recall_automatically(agent).await);
        }
    }
    for instruction in &instructions {
        agent_loop.add_instruction(instruction);
    }
    agent_loop
}

/// Makes an auxiliary call about the question, with a short form of the conversation followed by `extra_context`.
/// Returns `None` if the reply contains no JSON of type `T`.
pub async fn request_proposal<T: DeserializeOwned>(
    agent: &AgentContext,
    purpose: CallPurpose,
    system_prompt: &str,
    extra_context: &str,
) -> Result<Option<T>, AppError> {
    let turn = &agent.turn;
    let history = agent.sink.read_log(build_history);
    let transcript = history.iter().tail(MAX_PROPOSAL_HISTORY_MESSAGES).map(Message::to_transcript_line).collect_vec();
    let files = turn.get_attachments().documents.iter().take(MAX_PROPOSAL_FILE_NAMES);

    let mut lines = vec![truncate_evenly(&transcript, turn.config.scale_to_context(MAX_PROPOSAL_HISTORY_BYTES))];
    lines.extend(files.map(|file| format!("Attached: {:?}", file.site)));
    lines.extend(format_about_me(&turn.config.about_me));
    lines.push(format!("Question: {}", agent.question));
    lines.extend(agent.collect_guidance());
    lines.push(extra_context.into());

    let request = AuxiliaryRequest {
        turn_index: turn.get_turn_index(),
        purpose,
        system_prompt: &substitute_current_date(system_prompt),
        prompt: lines.join("\n").trim().into(),
    };
    Ok(extract_json(&request_completion(&agent.create_model_client(), request).await?))
}
