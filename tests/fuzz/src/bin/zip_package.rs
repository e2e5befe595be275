//! Office Open XML, OpenDocument and EPUB. The mutator changes one part and repacks the archive, so that checksums stay
//! valid and most XML stays well-formed. Seeds and artifacts are ordinary files.

#![no_main]

use std::{
    io::{Cursor, Read, Write},
    ops::Range,
};

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

const MAX_GROWTH_BYTES: usize = 64;
const MAX_XML_MUTATIONS: usize = 4;
const BOUNDARY_VALUES: [&str; 14] = [
    "",
    "0",
    "1",
    "-1",
    "9",
    "255",
    "65536",
    "1048576",
    "2147483647",
    "4294967295",
    "1e308",
    "NaN",
    "XFD1048576",
    "é€𝔸",
];

fuzz_target!(|body: &[u8]| footnote_fuzz::check_isolated_extraction(body, "file.docx"));

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match mutate_package(&data[..size], &mut Rng::with_seed(seed.into())) {
        Some(package) if package.len() <= max_size => {
            data[..package.len()].copy_from_slice(&package);
            package.len()
        }
        _ => fuzzer_mutate(data, size, max_size),
    }
});

fn mutate_package(package: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(package)).ok()?;
    let target_index = rng.choice(0..archive.len())?;
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        if index != target_index {
            writer.raw_copy_file(archive.by_index_raw(index).ok()?).ok()?;
            continue;
        }
        let mut part = archive.by_index(index).ok()?;
        let mut content = Vec::new();
        part.read_to_end(&mut content).ok()?;
        for _ in 0..rng.usize(1..=MAX_XML_MUTATIONS) {
            content = mutate_xml(&content, rng).unwrap_or_else(|| mutate_bytes(&content));
        }
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        writer.start_file(part.name().ok()?, options).ok()?;
        writer.write_all(&content).ok()?;
    }
    Some(writer.finish().ok()?.into_inner())
}

fn mutate_bytes(bytes: &[u8]) -> Vec<u8> {
    let max_size = bytes.len() + MAX_GROWTH_BYTES;
    let mut buffer = bytes.to_vec();
    buffer.resize(max_size, 0);
    let size = fuzzer_mutate(&mut buffer, bytes.len(), max_size);
    buffer.truncate(size);
    buffer
}

/// Deletes, repeats or replaces a node, or changes an attribute value or a text. Returns `None` unless `content` is XML.
fn mutate_xml(content: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let xml = str::from_utf8(content).ok()?;
    let tree = roxmltree::Document::parse(xml).ok()?;
    let nodes: Vec<_> = tree.root_element().descendants().skip(1).collect();
    let (node, other_node) = (rng.choice(&nodes)?, rng.choice(&nodes)?);
    let value_range = rng.choice(node.attributes()).map(|attribute| attribute.range_value());
    let replace_range =
        |range: Range<usize>, replacement: &str| [&xml[..range.start], replacement, &xml[range.end..]].concat();
    let mutated_xml = match (rng.u8(..8), value_range.or(node.is_text().then(|| node.range()))) {
        (0..=2, Some(range)) => replace_range(range, rng.choice(BOUNDARY_VALUES)?),
        (3..=4, Some(range)) => {
            let value = mutate_bytes(&content[range.clone()]);
            let is_markup = |character: char| character.is_control() || "<&\"'".contains(character);
            replace_range(range, &String::from_utf8_lossy(&value).replace(is_markup, ""))
        }
        (0 | 5, _) => replace_range(node.range(), ""),
        (1 | 6, _) => replace_range(node.range(), &xml[node.range()].repeat(2)),
        _ => replace_range(node.range(), &xml[other_node.range()]),
    };
    Some(mutated_xml.into_bytes())
}
