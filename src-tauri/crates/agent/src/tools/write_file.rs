//! The `write_file` tool: saves a text file among the attachments, after the user approves it.

use std::{
    io::Write,
    path::{Component, Path, PathBuf},
};

use footnote_domain::{StepSummary, ToolCallError, UserInputRequest};
use footnote_platform::{Platform, canonicalize_path, describe_io_error, is_valid_file_name, write_atomically};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    output::{ToolError, ToolOutput},
    tool::Tool,
};
use crate::{agent_context::AgentContext, turn_context::TurnContext};

/// Only formats that a double-click cannot execute.
const ALLOWED_EXTENSIONS: [&str; 5] = ["txt", "md", "csv", "tsv", "json"];

#[derive(Deserialize, JsonSchema)]
pub struct WriteFile {
    path: String,
    content: String,
}

impl Tool for WriteFile {
    const NAME: &str = "write_file";
    const DESCRIPTION: &str = include_str!("../../prompts/write_file.txt");

    fn is_available(turn: &TurnContext) -> bool {
        !turn.get_attachments().root_paths.is_empty()
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::WriteFile { path: self.path.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        self.write_with_approval(&agent.turn).await.map_err(|cause| ToolError::new(cause, "Tell the user."))?;
        Ok(ToolOutput::from_text(format!("Saved {:?}.", self.path)))
    }
}

impl WriteFile {
    async fn write_with_approval(&self, turn: &TurnContext) -> Result<(), ToolCallError> {
        let path = resolve_output_path(&turn.get_attachments().root_paths, Path::new(self.path.trim()))
            .ok_or(ToolCallError::WritePathNotAllowed)?;
        let overwrites_file = path.exists();
        let request = UserInputRequest::Write {
            path: path.display().to_string(),
            content: self.content.clone(),
            overwrites_file,
        };
        turn.ask_user(request).await.ok_or(ToolCallError::WriteNotApproved)?;
        // The user approved a new file, which does not permit overwriting one that was created in the meantime.
        if !overwrites_file && path.exists() {
            return Err(ToolCallError::WriteConflict);
        }
        write_atomically(&path, |file| file.write_all(self.content.as_bytes()))
            .map_err(|error| ToolCallError::WriteFailed { cause: describe_io_error(&error) })
    }
}

/// Returns the canonical location of `path` if it is a visible file with an allowed extension, inside an attached
/// directory or beside an attached file. The most recent attachment is tried first.
fn resolve_output_path(root_paths: &[PathBuf], path: &Path) -> Option<PathBuf> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    if !ALLOWED_EXTENSIONS.contains(&extension.as_str())
        || !is_valid_file_name(Platform::CURRENT, path.file_name()?.to_str()?)
    {
        return None;
    }
    root_paths.iter().rev().find_map(|root_path| resolve_under_root(root_path, path))
}

fn resolve_under_root(root_path: &Path, path: &Path) -> Option<PathBuf> {
    let is_directory_root = root_path.is_dir();
    let base_directory = if is_directory_root { root_path } else { root_path.parent()? };
    // `path` can be absolute, start with the attachment's name, or be relative to the attachment.
    let prefixes = [base_directory, Path::new(root_path.file_name()?)];
    let relative_path = prefixes.into_iter().find_map(|prefix| path.strip_prefix(prefix).ok()).unwrap_or(path);
    let target_path = base_directory.join(relative_path);
    if relative_path.components().any(is_hidden_or_parent) || target_path.is_symlink() {
        return None;
    }
    let target_directory = canonicalize_path(target_path.parent()?).ok()?;
    let is_allowed_directory = if is_directory_root {
        target_directory.starts_with(base_directory)
    } else {
        target_directory == base_directory
    };
    is_allowed_directory.then_some(target_directory.join(target_path.file_name()?))
}

fn is_hidden_or_parent(component: Component) -> bool {
    component != Component::CurDir && component.as_os_str().to_string_lossy().starts_with('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_paths_outside_the_attachment_and_executable_extensions() {
        let temp_directory = tempfile::tempdir().unwrap();
        let root_path = canonicalize_path(temp_directory.path()).unwrap().join("Plans");
        std::fs::create_dir(&root_path).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(temp_directory.path(), root_path.join("out")).unwrap();
        let resolve_path = |path: &str| resolve_output_path(std::slice::from_ref(&root_path), Path::new(path));
        for path in ["a.md", "./a.md", "Plans/a.md"] {
            assert_eq!(resolve_path(path), Some(root_path.join("a.md")), "{path}");
        }
        for path in ["../a.md", "out/a.md", "/a.md", "a.sh", ".hidden.txt"] {
            assert_eq!(resolve_path(path), None, "{path}");
        }
    }

    #[test]
    fn allows_only_siblings_of_an_attached_file() {
        let temp_directory = tempfile::tempdir().unwrap();
        let directory = canonicalize_path(temp_directory.path()).unwrap();
        std::fs::create_dir(directory.join("nested")).unwrap();
        let root_paths = [directory.join("report.pdf")];
        assert_eq!(resolve_output_path(&root_paths, Path::new("a.md")), Some(directory.join("a.md")));
        assert_eq!(resolve_output_path(&root_paths, Path::new("nested/a.md")), None);
    }
}
