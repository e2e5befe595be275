//! The result types of a tool call.

use std::fmt;

use footnote_domain::{AgentError, AppError, ToolCallError, ToolDetails};

#[derive(Debug, Clone, PartialEq)]
pub struct ToolOutput {
    /// For the model.
    pub text: String,
    /// For code that needs the result. It is stored in the log beside `text`.
    pub details: Option<ToolDetails>,
}

impl ToolOutput {
    pub(crate) fn new(text: impl Into<String>, details: ToolDetails) -> Self {
        Self { text: text.into(), details: Some(details) }
    }

    pub(crate) fn from_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), details: None }
    }
}

/// A failed call that the model can correct or work around. `Display` gives the text for the model.
#[derive(Debug)]
pub struct ToolError {
    pub cause: AppError,
    /// What the model should do next. It is not part of any message for the user.
    pub(crate) recovery_hint: String,
}

impl ToolError {
    pub(crate) fn new(cause: ToolCallError, recovery_hint: impl Into<String>) -> Self {
        Self {
            cause: AgentError::ToolCallFailed { cause: Box::new(cause) }.into(),
            recovery_hint: recovery_hint.into(),
        }
    }
}

impl From<AppError> for ToolError {
    fn from(cause: AppError) -> Self {
        Self { cause, recovery_hint: "Try another way.".into() }
    }
}

impl fmt::Display for ToolError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.cause, self.recovery_hint)
    }
}
