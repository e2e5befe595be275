//! Shows a running turn's input requests in the terminal and reads the user's replies.

use std::io::stdin;

use footnote_domain::{CliPrompt, UserInputRequest};

use crate::terminal::print_stderr;

/// Blocks until the user replies. Returns the accepted lines, or `None` if the user declines.
pub fn read_reply(request: UserInputRequest) -> Option<Vec<String>> {
    let (prompt, accepted_lines) = match request {
        UserInputRequest::Clarify { question } => return Some(vec![prompt_for_line(&question)]),
        UserInputRequest::Plan { steps, .. } => (CliPrompt::ApprovePlan { steps: steps.clone() }, steps),
        UserInputRequest::Columns { columns } => (CliPrompt::ApproveColumns { columns: columns.clone() }, columns),
        UserInputRequest::Write { path, content, overwrites_file: true } => {
            (CliPrompt::OverwriteFile { path, content }, Vec::new())
        }
        UserInputRequest::Write { path, content, overwrites_file: false } => {
            (CliPrompt::CreateFile { path, content }, Vec::new())
        }
        UserInputRequest::AddToAboutMe { fact } => (CliPrompt::AddToAboutMe { fact }, Vec::new()),
        UserInputRequest::FollowLink { url } => (CliPrompt::FollowLink { url }, Vec::new()),
        // On the command line only `--attach` gives consent, so the engine does not ask.
        UserInputRequest::Consent { .. } => return None,
    };
    let is_approved = prompt_for_line(&format!("{prompt} [y/N]")).trim_start().starts_with(['y', 'Y']);
    is_approved.then_some(accepted_lines)
}

/// Returns an empty string at the end of input or on a read error.
fn prompt_for_line(prompt: &str) -> String {
    print_stderr(prompt);
    stdin().lines().next().and_then(Result::ok).unwrap_or_default()
}
