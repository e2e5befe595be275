//! The list of tools, and lookup by name.

use footnote_domain::{AgentError, AppError, StepSummary, ToolCall, ToolCallError, ToolSpec};
use futures_util::{FutureExt, future::BoxFuture};
use itertools::Itertools;
use serde_json::Value;

use super::{
    calculate::Calculate,
    date::CalculateDate,
    list_directory::ListDirectory,
    output::{ToolError, ToolOutput},
    read_file::ReadFile,
    read_page::ReadPage,
    recall::Recall,
    run_python::RunPython,
    search_sources::SearchSources,
    take_note::TakeNote,
    tool::{Tool, build_tool_spec},
    weather::Weather,
    web_search::WebSearch,
    write_file::WriteFile,
};
use crate::{agent_context::AgentContext, eval_config::PromptVariant, turn_context::TurnContext};

const TOOLS: &[ToolEntry] = &[
    register_tool::<WebSearch>(),
    register_tool::<ReadPage>(),
    register_tool::<SearchSources>(),
    register_tool::<ReadFile>(),
    register_tool::<ListDirectory>(),
    register_tool::<WriteFile>(),
    register_tool::<Recall>(),
    register_tool::<TakeNote>(),
    register_tool::<Weather>(),
    register_tool::<Calculate>(),
    register_tool::<CalculateDate>(),
    register_tool::<RunPython>(),
];

/// A [`Tool`] with its argument type erased.
struct ToolEntry {
    name: &'static str,
    build_spec: fn() -> ToolSpec,
    is_available: fn(&TurnContext) -> bool,
    parse_arguments: for<'a> fn(&Value, &'a AgentContext) -> Result<PreparedCall<'a>, ToolError>,
}

/// A call with valid arguments that has not started yet.
pub struct PreparedCall<'a> {
    pub summary: StepSummary,
    pub execution: BoxFuture<'a, Result<ToolOutput, ToolError>>,
}

const fn register_tool<T: Tool>() -> ToolEntry {
    ToolEntry {
        name: T::NAME,
        build_spec: build_tool_spec::<T>,
        is_available: T::is_available,
        parse_arguments: parse_arguments::<T>,
    }
}

fn parse_arguments<'a, T: Tool>(input: &Value, agent: &'a AgentContext) -> Result<PreparedCall<'a>, ToolError> {
    let tool: T = serde_path_to_error::deserialize(input).map_err(|error| {
        let recovery_hint = format!("Call it again with arguments that fit {}", build_tool_spec::<T>().schema);
        ToolError::new(
            ToolCallError::InvalidArguments { tool_name: T::NAME.into(), cause: error.to_string() },
            recovery_hint,
        )
    })?;
    Ok(PreparedCall { summary: tool.summarize_call(), execution: tool.execute_call(agent).boxed() })
}

/// Fails if the tool is unknown or unavailable in this turn, or if its arguments are invalid.
pub fn prepare_call<'a>(agent: &'a AgentContext, call: &ToolCall) -> Result<PreparedCall<'a>, ToolError> {
    let Some(tool) = list_available_tools(&agent.turn).find(|tool| tool.name == call.name) else {
        let recovery_hint =
            format!("Use one of: {}.", list_available_tools(&agent.turn).map(|tool| tool.name).join(", "));
        return Err(ToolError::new(ToolCallError::UnknownTool { name: call.name.clone() }, recovery_hint));
    };
    (tool.parse_arguments)(&call.input, agent)
}

fn list_available_tools(turn: &TurnContext) -> impl Iterator<Item = &'static ToolEntry> {
    let disabled_tools = &turn.config.prompt_variant.disabled_tools;
    TOOLS.iter().filter(|tool| (tool.is_available)(turn) && !disabled_tools.iter().any(|name| name == tool.name))
}

pub fn list_tool_specs(turn: &TurnContext) -> Vec<ToolSpec> {
    let mut specs = list_available_tools(turn).map(|tool| (tool.build_spec)()).collect_vec();
    for spec in &mut specs {
        if let Some(description) = turn.config.prompt_variant.tool_descriptions.get(&spec.name) {
            spec.description = description.trim().into();
        }
    }
    specs
}

pub fn validate_tool_name(name: &str) -> Result<(), AgentError> {
    if TOOLS.iter().any(|tool| tool.name == name) {
        return Ok(());
    }
    let tool_names = TOOLS.iter().map(|tool| tool.name.into()).collect();
    Err(AgentError::UnknownToolName { name: name.into(), tool_names })
}

impl PromptVariant {
    /// Without this check, a misspelled tool name would silently make two configurations identical.
    pub fn validate_tool_names(&self) -> Result<(), AppError> {
        for name in self.tool_descriptions.keys().chain(&self.disabled_tools) {
            validate_tool_name(name)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{
        answer_check::RESEARCH_TOOL_NAMES,
        config::{TurnConfig, TurnRequest},
        test_support::{MemorySink, build_request, create_config},
    };

    fn list_specs(request: TurnRequest, prompt_variant: PromptVariant) -> Vec<ToolSpec> {
        let config = TurnConfig { prompt_variant: Arc::new(prompt_variant), ..create_config(Vec::new()) };
        list_tool_specs(&TurnContext::new(request, config, MemorySink::with_question(""), Default::default()))
    }

    #[test]
    fn offers_only_offline_tools_when_the_web_is_disabled() {
        let specs = list_specs(TurnRequest { allows_web: false, ..build_request("") }, PromptVariant::default());
        assert_eq!(specs.iter().map(|spec| &spec.name).collect_vec(), ["calculate", "date", "run_python"]);
    }

    #[test]
    fn applies_the_overrides_of_a_prompt_variant() {
        let prompt_variant = PromptVariant {
            tool_descriptions: [("read_page".into(), "Reads.\n".into())].into(),
            disabled_tools: vec!["web_search".into()],
            ..PromptVariant::default()
        };
        let first_spec = list_specs(build_request(""), prompt_variant).remove(0);
        assert_eq!([first_spec.name, first_spec.description], ["read_page", "Reads."]);
    }

    #[test]
    fn accepts_only_registered_tool_names() {
        assert_eq!(RESEARCH_TOOL_NAMES.into_iter().try_for_each(validate_tool_name), Ok(()));
        let prompt_variant = PromptVariant { disabled_tools: vec!["websearch".into()], ..PromptVariant::default() };
        std::assert_matches!(
            prompt_variant.validate_tool_names(),
            Err(AppError::Agent(AgentError::UnknownToolName { .. }))
        );
    }
}
