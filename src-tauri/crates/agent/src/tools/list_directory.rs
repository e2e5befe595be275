//! The `list_directory` tool. It compares names and never accesses the disk, so no path can escape the attachments.

use std::{collections::BTreeMap, path::Path};

use footnote_domain::{StepSummary, ToolCallError};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{
    output::{ToolError, ToolOutput},
    tool::Tool,
};
use crate::{agent_context::AgentContext, turn_context::TurnContext};

const MAX_LISTED_FILES: usize = 300;
const MAX_LISTED_DIRECTORIES: usize = 100;

#[derive(Deserialize, JsonSchema)]
pub struct ListDirectory {
    path: String,
}

impl Tool for ListDirectory {
    const NAME: &str = "list_directory";
    const DESCRIPTION: &str = include_str!("../../prompts/list_directory.txt");

    fn is_available(turn: &TurnContext) -> bool {
        !turn.get_attachments().is_empty()
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::ListDirectory { path: self.path.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        let attachments = agent.turn.get_attachments();
        let directory = self.path.trim();
        let documents = attachments.documents.iter();
        let documents = documents
            .filter(|file| is_match(&file.url, file.get_attachment_name(), directory))
            .map(|file| (file.get_attachment_name(), format!("{} characters", file.text_bytes)));
        let failed_files = attachments.failed_files.iter();
        let failed_files = failed_files
            .filter(|file| is_match(&file.url, &file.name, directory))
            .map(|file| (file.name.as_str(), file.reason.clone()));
        let files = documents.chain(failed_files).collect_vec();
        if files.is_empty() {
            return Err(ToolError::new(ToolCallError::DirectoryNotFound { path: self.path }, "List \".\" to see all."));
        }
        Ok(ToolOutput::from_text(format_listing(&files)))
    }
}

/// `files` has the name of each file with a remark. A long list is cut, and ends with the subdirectories to list next.
fn format_listing(files: &[(&str, String)]) -> String {
    let mut lines =
        files.iter().take(MAX_LISTED_FILES).map(|(name, remark)| format!("{name:?} ({remark})")).collect_vec();
    if files.len() > MAX_LISTED_FILES {
        lines.push(format!("and {} more", files.len() - MAX_LISTED_FILES));
        let subdirectories = count_subdirectory_files(files.iter().map(|(name, _)| *name));
        let subdirectories = subdirectories.iter().take(MAX_LISTED_DIRECTORIES);
        lines.extend(subdirectories.map(|(name, file_count)| format!("Folder {name:?} ({file_count} files)")));
    }
    lines.join("\n")
}

/// Counts the files under each child of the deepest directory that contains all of `file_names`.
fn count_subdirectory_files<'a>(file_names: impl Iterator<Item = &'a str> + Clone) -> BTreeMap<&'a str, usize> {
    let first_name = file_names.clone().next().unwrap_or_default();
    let prefix_lengths = first_name.match_indices('/').map(|(offset, _)| offset + 1);
    let is_common = |length: &usize| file_names.clone().all(|name| name.starts_with(&first_name[..*length]));
    let prefix_length = prefix_lengths.take_while(is_common).last().unwrap_or(0);
    let mut file_counts = BTreeMap::new();
    for name in file_names {
        if let Some(offset) = name[prefix_length..].find('/') {
            *file_counts.entry(&name[..prefix_length + offset]).or_default() += 1;
        }
    }
    file_counts
}

/// A `pattern` of the form `*text*` matches the names that contain the text, in any case. Any other is a directory.
fn is_match(file_url: &Url, file_name: &str, pattern: &str) -> bool {
    if pattern.contains('*') {
        let file_name = file_name.to_lowercase();
        return pattern.to_lowercase().split('*').all(|text| file_name.contains(text));
    }
    is_in_directory(file_url, file_name, pattern)
}

/// `directory` is either any run of components of `file_name`, or an absolute path at or below the attachment's root.
fn is_in_directory(file_url: &Url, file_name: &str, directory: &str) -> bool {
    let file_name = Path::new(file_name);
    let relative_directory = directory.trim_start_matches(['.', '/']);
    if file_name.ancestors().any(|ancestor| ancestor.ends_with(relative_directory)) {
        return true;
    }
    let directory = Path::new(directory);
    let depth = file_name.iter().count();
    directory.is_absolute()
        && file_url.to_file_path().is_ok_and(|path| path.ancestors().take(depth).any(|ancestor| ancestor == directory))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_directories_only_at_or_below_the_attachment() {
        let home_path = std::env::temp_dir().join("home");
        let root_path = home_path.join("Plans");
        let file_url = Url::from_file_path(root_path.join("old").join("a.txt")).unwrap();
        let is_listed = |directory: &str| is_match(&file_url, "Plans/old/a.txt", directory);
        for directory in [".", "Plans", "old", "./Plans/old", "*A.TX*", root_path.to_str().unwrap()] {
            assert!(is_listed(directory), "{directory}");
        }
        for directory in ["new", "*b.txt", "home", home_path.to_str().unwrap()] {
            assert!(!is_listed(directory), "{directory}");
        }
    }

    #[test]
    fn cuts_a_long_listing_and_names_the_subdirectories() {
        let names = (0..20_000).map(|index| format!("Plans/all/{}/part/{index}.txt", 2020 + index % 2)).collect_vec();
        let listing = format_listing(&names.iter().map(|name| (name.as_str(), String::new())).collect_vec());
        assert_eq!(
            listing.lines().skip(MAX_LISTED_FILES).collect_vec(),
            ["and 19700 more", r#"Folder "Plans/all/2020" (10000 files)"#, r#"Folder "Plans/all/2021" (10000 files)"#]
        );
    }
}
