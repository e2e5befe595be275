//! The `tool` command: runs one tool outside any conversation.

use footnote_domain::CliError;

use crate::terminal::print_stdout;

/// Prints the text that a model would receive, which goes to standard output even if it is an error. Returns whether
/// the tool succeeded.
pub async fn run_tool(tool_name: &str, arguments_json: &str) -> bool {
    let result = match serde_json::from_str(arguments_json) {
        Ok(arguments) => footnote_engine::run_standalone_tool(tool_name, arguments).await,
        Err(error) => Err(CliError::InvalidToolArguments { cause: error.to_string() }.to_string()),
    };
    let (Ok(text) | Err(text)) = &result;
    print_stdout(text);
    result.is_ok()
}
