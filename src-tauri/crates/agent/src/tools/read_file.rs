//! The `read_file` tool. It compares names and never accesses the disk, so no path can escape the attachments.

use std::path::{Path, PathBuf};

use footnote_domain::{StepSummary, ToolCallError};
use footnote_sources::LoadedDocument;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::{
    output::{ToolError, ToolOutput},
    read_document::read_document,
    tool::Tool,
};
use crate::{
    agent_context::AgentContext,
    attachments::{AttachedDocument, AttachmentSet},
    turn_context::TurnContext,
};

#[derive(Deserialize, JsonSchema)]
pub struct ReadFile {
    path: String,
    /// What to look for; by default the user's question
    question: Option<String>,
    part: Option<usize>,
}

impl Tool for ReadFile {
    const NAME: &str = "read_file";
    const DESCRIPTION: &str = include_str!("../../prompts/read_file.txt");

    fn is_available(turn: &TurnContext) -> bool {
        !turn.get_attachments().documents.is_empty()
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::ReadDocument { location: self.path.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        let file = load_attached_file(agent.turn.get_attachments(), &self.path).await?;
        read_document(agent, file.into(), self.question.as_deref(), self.part).await
    }
}

/// Loads the text of the attachment that [`find_attached_file`] returns for `name`.
pub async fn load_attached_file(attachments: &AttachmentSet, name: &str) -> Result<LoadedDocument, ToolError> {
    let content = find_attached_file(attachments, name)?.load_content().await;
    content.ok_or_else(|| ToolError::new(ToolCallError::FileNotFound { name: name.into() }, "Tell the user."))
}

/// `name` is an absolute path or the trailing components of an attachment's name. An exact name takes precedence.
fn find_attached_file<'a>(attachments: &'a AttachmentSet, name: &str) -> Result<&'a AttachedDocument, ToolError> {
    let path = compose_path(Path::new(name.trim().trim_start_matches("./")));
    let matches_path = |file_url: &Url, file_name: &str| {
        compose_path(Path::new(file_name)).ends_with(&path)
            || file_url.to_file_path().is_ok_and(|file_path| compose_path(&file_path) == path)
    };
    let mut files =
        attachments.documents.iter().filter(|file| matches_path(&file.url, file.get_attachment_name())).collect_vec();
    let has_exact_name = |file: &&AttachedDocument| compose_path(Path::new(file.get_attachment_name())) == path;
    if files.iter().any(has_exact_name) {
        files.retain(has_exact_name);
    }
    match files[..] {
        [file] => Ok(file),
        [first_file, second_file, ..] => {
            let cause = ToolCallError::AmbiguousFileName {
                first_name: first_file.get_attachment_name().into(),
                second_name: second_file.get_attachment_name().into(),
            };
            Err(ToolError::new(cause, "Give the whole name."))
        }
        [] => Err(match attachments.failed_files.iter().find(|file| matches_path(&file.url, &file.name)) {
            Some(file) => {
                ToolError::new(ToolCallError::FileUnreadable { file: Box::new(file.clone()) }, "Tell the user.")
            }
            None => ToolError::new(
                ToolCallError::FileNotFound { name: name.into() },
                "Use a name from the list of attached files.",
            ),
        }),
    }
}

/// Converts `path` to NFC. The file names of macOS often have decomposed accents, which a model writes composed.
fn compose_path(path: &Path) -> PathBuf {
    path.to_string_lossy().nfc().collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use footnote_domain::{Document, Origin};

    use super::*;

    #[test]
    fn matches_a_unique_suffix_and_prefers_an_exact_name() {
        let documents =
            ["a.txt", "Plans/a.txt", "Plans/b.txt", "Plans/c.txt", "Notes/c.txt", "Cafe\u{301}.txt"].map(|name| {
                let url = Url::from_file_path(std::env::temp_dir().join(name)).unwrap();
                LoadedDocument { site: name.into(), ..LoadedDocument::new(url, Origin::File, Document::default()) }
                    .into()
            });
        let attachments = AttachmentSet { documents: documents.into(), ..AttachmentSet::default() };
        let find_name = |name| {
            find_attached_file(&attachments, name).map(|file| &*file.site).map_err(|error| error.cause.to_string())
        };
        assert_eq!(find_name("./a.txt"), Ok("a.txt"));
        assert_eq!(find_name("Caf\u{e9}.txt"), Ok("Cafe\u{301}.txt"));
        assert_eq!(find_name("b.txt"), Ok("Plans/b.txt"));
        assert_eq!(find_name("c.txt").unwrap_err(), r#"That could be "Plans/c.txt" or "Notes/c.txt"."#);
        assert_eq!(find_name("../b.txt").unwrap_err(), r#"No attached file is called "../b.txt"."#);
    }
}
