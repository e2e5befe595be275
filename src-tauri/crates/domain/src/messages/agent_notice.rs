//! The notices that the agent records during a turn.

use serde::{Deserialize, Serialize};

use crate::{AppError, AttachmentLimit};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AgentNotice {
    #[error("{retired_model} is no longer offered. {successor_model} took over.")]
    ModelRetired { retired_model: String, successor_model: String },
    #[error("{} {fallback_model} took over.", format_without_advice(cause))]
    FallbackModelUsed { cause: AppError, fallback_model: String },
    #[error("Searched with {engine} instead. {cause}")]
    FallbackSearchEngineUsed { engine: String, cause: AppError },
    #[error("A web search failed, so the answer may lack sources. {cause}")]
    SearchFailed { cause: AppError },
    /// `step` is the call's title in the trace.
    #[error("The AI’s reply in the step “{step}” was cut off or empty, so the answer may be incomplete.")]
    AuxiliaryReplyIncomplete { step: String },
    #[error("A researcher’s notes were cut off at the length limit, so the report may lack some findings.")]
    SubagentReplyTruncated,
    #[error("This answer is incomplete: it broke off while it was being written.")]
    AnswerInterrupted,
    /// Open-Meteo's licence requires both links wherever its data is shown.
    #[error(
        "Weather data by Open-Meteo.com (https://open-meteo.com/), under CC BY 4.0 \
         (https://creativecommons.org/licenses/by/4.0/). The service is free for non-commercial use only, which \
         excludes a company’s research."
    )]
    WeatherAttribution,
    #[error("You asked for the answer before the research was finished.")]
    AnswerRequestedEarly,
    #[error("The AI did not keep to the columns, or left cells without a source.")]
    InvalidTable,
    /// `is_partial` is true if the judge ruled on some of the claims.
    #[error(
        "The meaning of {} was not checked, only the words and figures. {}",
        if *is_partial { "some statements" } else { "this answer" },
        format_without_advice(cause)
    )]
    MeaningNotChecked { is_partial: bool, cause: AppError },
    /// `attachment_names` lists only attachments of the notice's own conversation.
    #[error("{}", format_withheld_text(service_name, host, attachment_names, *has_recalled_text))]
    PrivateTextWithheld { service_name: String, host: String, attachment_names: Vec<String>, has_recalled_text: bool },
    #[error("The attachments come to more than {limit}, so the files beyond that were left out.")]
    AttachmentsTruncated { limit: AttachmentLimit },
    #[error(
        "{page_count} scanned {} not searched, because {}",
        if *page_count == 1 { "page was" } else { "pages were" },
        if *is_ocr_installed {
            "text recognition had not finished. Ask again later to search the rest."
        } else {
            "text recognition is not installed. Download it (31 MB) in the window, or with “footnote-cli download ocr”."
        }
    )]
    ScannedPagesPending { page_count: usize, is_ocr_installed: bool },
}

fn format_withheld_text(
    service_name: &str,
    host: &str,
    attachment_names: &[String],
    has_recalled_text: bool,
) -> String {
    let mut subjects: Vec<String> = attachment_names.iter().map(|name| format!("“{name}”")).collect();
    subjects.extend(has_recalled_text.then(|| "earlier research on your files".into()));
    format!(
        "Withheld from {service_name} ({host}): {}, and anything based on that. \
         It stays withheld until you allow it or attach it again.",
        subjects.join(", ")
    )
}

/// The advice in a model call's error does not apply to a turn that went on without that call.
fn format_without_advice(error: &AppError) -> String {
    match error {
        AppError::Model(error) => error.format_cause(),
        AppError::Web(error) => error.format_cause(),
        _ => error.to_string(),
    }
}
