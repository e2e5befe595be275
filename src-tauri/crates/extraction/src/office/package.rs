//! The ZIP package of an Office Open XML or OpenDocument file: its parts, their relationships and its metadata.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Cursor, Read},
};

use footnote_domain::{Metadata, normalize_whitespace};
use roxmltree::Node;
use url::Url;
use zip::{ZipArchive, result::ZipError};

use super::xml::{NodeExt, parse_optional_xml};
use crate::{ExtractError, ExtractLimit};

/// Limits the total size of all parts outside [`SKIPPED_DIRECTORIES`].
const MAX_UNPACKED_BYTES: u64 = 400_000_000;
/// Limits a part that is parsed into a tree in memory. Worksheets are streamed instead.
const MAX_PART_BYTES: u64 = 80_000_000;
/// Bounds the linear search for a part whose name differs in case.
const MAX_PARTS_FOR_CASE_FOLDING: usize = 2000;
/// Images and pivot caches are never decompressed.
const SKIPPED_DIRECTORIES: [&str; 3] = ["/media/", "/pivotCache/", "Pictures/"];
/// Turns a part's path into a URL, so that [`Url::join`] resolves relative targets.
const PART_URL_PREFIX: &str = "part:/";

pub struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

pub struct Relationship {
    /// The last segment of the relationship's type URI, such as "styles" or "hyperlink".
    pub kind: String,
    /// The path of a part, or an external URL.
    pub target: String,
}

/// Keyed by relationship ID.
pub type Relationships = HashMap<String, Relationship>;

impl<'a> Package<'a> {
    pub fn open_zip(body: &'a [u8]) -> Result<Self, ExtractError> {
        ZipArchive::new(Cursor::new(body)).map(Self).map_err(|_| ExtractError::Damaged)
    }

    pub fn contains_part(&self, is_matching_path: impl Fn(&str) -> bool) -> bool {
        self.0.file_names().flatten().any(|path| is_matching_path(&path))
    }

    /// Rejects a ZIP bomb by the declared sizes, without decompressing anything.
    pub fn check_unpacked_size(&mut self) -> Result<(), ExtractError> {
        let mut total_bytes = 0u64;
        for index in 0..self.0.len() {
            let part = self.0.by_index_raw(index).map_err(|_| ExtractError::Damaged)?;
            let is_skipped =
                part.name().is_ok_and(|path| SKIPPED_DIRECTORIES.iter().any(|directory| path.contains(directory)));
            if !is_skipped {
                total_bytes = total_bytes.saturating_add(part.size());
            }
        }
        check_size_limit(total_bytes, MAX_UNPACKED_BYTES)
    }

    /// Returns a reader of the part at `path` and its declared size, or `None` if there is no such part.
    fn open_part(&mut self, path: &str) -> Result<Option<(impl Read, u64)>, ExtractError> {
        // Part names are case-insensitive in Office Open XML.
        let find_ignoring_case =
            || self.0.file_names().position(|name| name.is_ok_and(|name| name.eq_ignore_ascii_case(path)));
        let is_small_package = self.0.len() <= MAX_PARTS_FOR_CASE_FOLDING;
        let Some(index) = self.0.index_for_name(path).or_else(|| is_small_package.then(find_ignoring_case)?) else {
            return Ok(None);
        };
        let part = self.0.by_index(index).map_err(|error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ExtractError::PasswordProtected,
            _ => ExtractError::Damaged,
        })?;
        let declared_bytes = part.size();
        // Reading one extra byte triggers checksum verification, and the bound holds even if `declared_bytes` is false.
        Ok(Some((part.take(declared_bytes.saturating_add(1)), declared_bytes)))
    }

    /// Opens a part that may exceed [`MAX_PART_BYTES`].
    pub fn stream_part(&mut self, path: &str) -> Result<impl BufRead, ExtractError> {
        self.open_part(path)?.map(|(reader, _)| BufReader::new(reader)).ok_or(ExtractError::Damaged)
    }

    /// Returns the text of the part at `path`, or `None` if there is no such part.
    pub fn read_part(&mut self, path: &str) -> Result<Option<String>, ExtractError> {
        let Some((mut reader, declared_bytes)) = self.open_part(path)? else { return Ok(None) };
        check_size_limit(declared_bytes, MAX_PART_BYTES)?;
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|_| ExtractError::Damaged)?;
        Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }

    pub fn read_required_part(&mut self, path: &str) -> Result<String, ExtractError> {
        self.read_part(path)?.ok_or(ExtractError::Damaged)
    }

    /// Returns the relationships of the part at `path`, or those of the package if `path` is empty.
    pub fn read_relationships(&mut self, path: &str) -> Result<Relationships, ExtractError> {
        let (directory, file_name) = path.split_at(path.rfind('/').map_or(0, |slash_offset| slash_offset + 1));
        let xml = self.read_part(&format!("{directory}_rels/{file_name}.rels"))?;
        let tree = parse_optional_xml(xml.as_deref())?;
        let base_url = Url::parse(&format!("{PART_URL_PREFIX}{path}")).map_err(|_| ExtractError::Damaged)?;
        let elements = tree.root_element().find_children("Relationship");
        Ok(elements.filter_map(|element| parse_relationship(element, &base_url)).collect())
    }

    /// Returns `None` unless this is an Office Open XML package.
    pub fn find_main_part_path(&mut self) -> Result<Option<String>, ExtractError> {
        Ok(find_target(&self.read_relationships("")?, "officeDocument").map(String::from))
    }

    /// Returns empty metadata if the properties are missing or malformed, since the text is still usable.
    pub fn read_metadata(&mut self) -> Metadata {
        let xml = ["docProps/core.xml", "meta.xml"].into_iter().find_map(|path| self.read_part(path).ok().flatten());
        let Ok(tree) = parse_optional_xml(xml.as_deref()) else { return Metadata::default() };
        let root = tree.root_element();
        // The timestamps record when the file was created and saved, and neither is a date of publication.
        Metadata {
            title: find_first_property(root, &["title"]),
            author: find_first_property(root, &["initial-creator", "creator"]),
            ..Metadata::default()
        }
    }
}

/// Returns the target of a relationship of `kind`.
pub fn find_target<'a>(relationships: &'a Relationships, kind: &str) -> Option<&'a str> {
    let relationship = relationships.values().find(|relationship| relationship.kind == kind)?;
    Some(&relationship.target)
}

/// Returns the relationship with its ID, or `None` if an attribute is missing or the target is invalid.
fn parse_relationship<'a>(element: Node<'a, 'a>, base_url: &Url) -> Option<(String, Relationship)> {
    let id = element.get_attribute("Id")?.to_owned();
    let kind = element.get_attribute("Type")?.rsplit('/').next()?.to_owned();
    let target_url = base_url.join(element.get_attribute("Target")?).ok()?;
    let target = target_url.as_str().trim_start_matches(PART_URL_PREFIX).to_owned();
    Some((id, Relationship { kind, target }))
}

/// Returns the text of the first of `names` whose element is present and not blank.
fn find_first_property<'a>(root: Node<'a, 'a>, names: &[&str]) -> Option<String> {
    let elements = names.iter().filter_map(|name| root.descendants().find(|node| node.get_name() == *name));
    elements.filter_map(|element| element.text()).map(normalize_whitespace).find(|text| !text.is_empty())
}

fn check_size_limit(size_bytes: u64, max_bytes: u64) -> Result<(), ExtractError> {
    if size_bytes > max_bytes {
        return Err(ExtractLimit::UnpackedSize { max_bytes }.into());
    }
    Ok(())
}
