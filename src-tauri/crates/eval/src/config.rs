//! The configuration under evaluation (model, mode, prompt and tools) and its TOML file format.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use footnote_domain::Mode;
use footnote_engine::{PromptVariant, Result};
use serde::Deserialize;

use crate::files::{build_read_error, read_text};

/// The path that selects the default configuration instead of naming a file.
const CURRENT_CONFIG_NAME: &str = "current";

/// An omitted key defaults to the built-in value or to the user's settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    provider: Option<String>,
    model: Option<String>,
    mode: Option<Mode>,
    #[serde(rename = "prompt")]
    prompt_path: Option<PathBuf>,
    /// Keyed by tool name.
    #[serde(rename = "descriptions")]
    tool_description_paths: BTreeMap<String, PathBuf>,
    #[serde(rename = "without_tools")]
    disabled_tools: Vec<String>,
}

pub struct RunConfig {
    pub(crate) name: String,
    pub(crate) provider_id: Option<String>,
    pub(crate) model_id: Option<String>,
    pub(crate) mode: Option<Mode>,
    pub(crate) prompt_variant: PromptVariant,
}

impl RunConfig {
    /// Loads the TOML file at `path`, or the default configuration if `path` is `current`. Paths in the file are
    /// relative to its directory. `default_mode` applies unless the file sets `mode`.
    pub fn from_file(path: &Path, default_mode: Option<Mode>) -> Result<Self> {
        let file: ConfigFile = if path == Path::new(CURRENT_CONFIG_NAME) {
            ConfigFile::default()
        } else {
            toml::from_str(&read_text(path)?).map_err(|error| build_read_error(path, error))?
        };
        let read_relative_file = |relative_path: PathBuf| read_text(&path.with_file_name("").join(relative_path));
        let system_prompt = file.prompt_path.map(read_relative_file).transpose()?;
        let mut tool_descriptions = BTreeMap::new();
        for (tool_name, description_path) in file.tool_description_paths {
            tool_descriptions.insert(tool_name, read_relative_file(description_path)?);
        }
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            provider_id: file.provider,
            model_id: file.model,
            mode: file.mode.or(default_mode),
            prompt_variant: PromptVariant { system_prompt, tool_descriptions, disabled_tools: file.disabled_tools },
        })
    }
}
