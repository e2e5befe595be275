//! Errors of model providers, with the text that the user sees.

use serde::{Deserialize, Serialize};

use crate::ErrorCode;

/// A failed request to a model provider. It displays as its cause followed by advice on what to do next.
///
/// `provider` is the provider's display name. Connection failures are `WebError`s.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
#[error("{} {}", self.format_cause(), self.format_advice())]
pub enum ModelError {
    InvalidKey {
        provider: String,
    },
    /// An Anthropic key that belongs to a person or a service account, and not to one workspace.
    WorkspaceKeyRequired,
    OutOfCredit {
        provider: String,
    },
    /// The account's credit covers only `affordable_tokens` of the requested `max_tokens`.
    OutputUnaffordable {
        provider: String,
        affordable_tokens: u32,
    },
    /// The provider has reserved the account's credit for its unfinished requests.
    CreditReserved {
        provider: String,
    },
    DailyQuotaReached {
        provider: String,
    },
    /// The account's quota for the model is zero.
    ModelNotInPlan {
        provider: String,
    },
    /// The model does not fit in the server's memory. `reason` is the server's own text.
    OutOfMemory {
        provider: String,
        reason: String,
    },
    /// The signature of a thinking block does not match the messages that precede it.
    StaleThinkingSignature {
        provider: String,
    },
    SpendingLimitReached {
        provider: String,
    },
    ToolsUnsupported,
    UnknownModel {
        provider: String,
    },
    ContextTooLong,
    ContentRefused {
        provider: String,
    },
    /// The key is valid but has no permission for the model.
    PermissionDenied,
    RateLimited {
        provider: String,
    },
    Overloaded {
        provider: String,
    },
    /// Any other rejection. `reason` is the provider's own text.
    RequestRejected {
        provider: String,
        reason: String,
    },
    /// A rejection with no text. `status` is the HTTP status, or 0 if there is none.
    HttpStatus {
        provider: String,
        status: u16,
    },
    Timeout {
        provider: String,
    },
    MalformedReply,
    TruncatedStream {
        provider: String,
    },
    MissingModelList {
        provider: String,
    },
}

impl ModelError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::InvalidKey { .. } | Self::WorkspaceKeyRequired | Self::PermissionDenied => ErrorCode::BadKey,
            Self::OutOfCredit { .. }
            | Self::OutputUnaffordable { .. }
            | Self::DailyQuotaReached { .. }
            | Self::ModelNotInPlan { .. }
            | Self::SpendingLimitReached { .. } => ErrorCode::NoCredit,
            Self::ToolsUnsupported => ErrorCode::NoTools,
            Self::UnknownModel { .. } => ErrorCode::UnknownModel,
            Self::ContextTooLong => ErrorCode::TooLong,
            Self::ContentRefused { .. } => ErrorCode::Refused,
            Self::RateLimited { .. } | Self::CreditReserved { .. } => ErrorCode::RateLimited,
            Self::Timeout { .. } | Self::TruncatedStream { .. } => ErrorCode::Offline,
            Self::Overloaded { .. }
            | Self::RequestRejected { .. }
            | Self::HttpStatus { .. }
            | Self::MalformedReply
            | Self::OutOfMemory { .. }
            | Self::StaleThinkingSignature { .. }
            | Self::MissingModelList { .. } => ErrorCode::Service,
        }
    }

    /// The message without its advice, for a notice about a failure that a fallback model has already handled.
    pub fn format_cause(&self) -> String {
        match self {
            Self::InvalidKey { provider } => format!("{provider} did not accept the key."),
            Self::OutOfCredit { provider } => format!("Your {provider} account is out of credit."),
            Self::WorkspaceKeyRequired => "This Anthropic key does not belong to one workspace.".into(),
            Self::OutputUnaffordable { provider, .. } => {
                format!("Your {provider} account has too little credit for an answer.")
            }
            Self::CreditReserved { provider } => {
                format!("{provider} is holding your remaining credit for requests that it has not billed yet.")
            }
            Self::DailyQuotaReached { provider } => {
                format!("Your {provider} account has used up today’s allowance for this model.")
            }
            Self::ModelNotInPlan { provider } => format!("Your {provider} plan does not include this model."),
            Self::OutOfMemory { provider, reason } => {
                format!("{provider} has too little memory for this model ({reason}).")
            }
            Self::StaleThinkingSignature { provider } => {
                format!("{provider} did not accept the model’s earlier reasoning.")
            }
            Self::SpendingLimitReached { provider } => {
                format!("Your {provider} account has reached its spending limit.")
            }
            Self::ToolsUnsupported => "This model cannot use tools.".into(),
            Self::UnknownModel { provider } => format!("{provider} does not offer the chosen model."),
            Self::ContextTooLong => "This is too long for the model.".into(),
            Self::ContentRefused { provider } => format!("{provider} declined this question."),
            Self::PermissionDenied => "This key is not allowed to use that model.".into(),
            Self::RateLimited { provider } => format!("{provider} is getting too many requests."),
            Self::Overloaded { provider } => format!("{provider} is overloaded or having trouble."),
            Self::RequestRejected { provider, reason } => format!("{provider} turned the request down ({reason})."),
            Self::HttpStatus { provider, status } => format!("{provider} turned the request down (error {status})."),
            Self::Timeout { provider } => format!("{provider} took too long to reply."),
            Self::MalformedReply => "The model's reply was garbled.".into(),
            Self::TruncatedStream { provider } => {
                format!("The connection to {provider} broke off before the answer was complete.")
            }
            Self::MissingModelList { provider } => format!("{provider} sent no list of models."),
        }
    }

    fn format_advice(&self) -> String {
        let advice = match self {
            Self::InvalidKey { provider } => &format!("Copy it again from your {provider} account."),
            Self::WorkspaceKeyRequired => "In the Claude Console, create a key for a single workspace and use that.",
            Self::OutOfCredit { .. } | Self::OutputUnaffordable { .. } => "Add credit to that account, then try again.",
            Self::CreditReserved { .. } => "Try again in two minutes, or add credit.",
            Self::DailyQuotaReached { .. } => "Try again tomorrow, move to a paid plan, or choose another model.",
            Self::ModelNotInPlan { .. } => "Choose another model in Settings, or move to a paid plan.",
            Self::OutOfMemory { .. } => "Close other programs, or choose a smaller model in Settings.",
            Self::SpendingLimitReached { .. } => "Raise the limit in that account, then try again.",
            Self::ToolsUnsupported | Self::UnknownModel { .. } => "Choose another in Settings.",
            Self::ContextTooLong => "Ask in a new conversation, or with less text.",
            Self::ContentRefused { .. } => "Word it differently, or choose another model in Settings.",
            Self::PermissionDenied => "Choose another model, or paste another key, in Settings.",
            Self::RateLimited { .. } => "Wait a minute and try again.",
            Self::Overloaded { .. } => "Try again in a moment.",
            Self::RequestRejected { .. } | Self::HttpStatus { .. } => "Try again, or choose another model in Settings.",
            Self::Timeout { .. }
            | Self::MalformedReply
            | Self::TruncatedStream { .. }
            | Self::StaleThinkingSignature { .. } => "Try again.",
            Self::MissingModelList { .. } => "Check its address.",
        };
        advice.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_cause_with_and_without_advice() {
        let error = ModelError::RequestRejected { provider: "Acme".into(), reason: "Bad field. See docs".into() };
        assert_eq!(error.format_cause(), "Acme turned the request down (Bad field. See docs).");
        assert_eq!(
            error.to_string(),
            "Acme turned the request down (Bad field. See docs). Try again, or choose another model in Settings."
        );
    }
}
