//! Finds a replacement for a font that a PDF does not embed.
//!
//! hayro's built-in fonts cover the 14 standard fonts and the Latin script. Other fonts are looked up on the system.

use std::{
    fs,
    sync::{Arc, LazyLock},
};

use fontdb::{Database, FaceInfo, Family, Query, Source, Weight};
use hayro_interpret::{
    font::{FallbackFontQuery, FontData, FontQuery},
    hayro_cmap::CidFamily,
};

/// For each script, the usual families of Windows, macOS and Linux.
const JAPANESE_FAMILIES: &[&str] = &["Yu Gothic", "MS Gothic", "Hiragino Sans", "Noto Sans CJK JP", "IPAGothic"];
const SIMPLIFIED_CHINESE_FAMILIES: &[&str] = &["Microsoft YaHei", "SimSun", "Hiragino Sans GB", "Noto Sans CJK SC"];
const TRADITIONAL_CHINESE_FAMILIES: &[&str] = &["Microsoft JhengHei", "MingLiU", "Heiti TC", "Noto Sans CJK TC"];
const KOREAN_FAMILIES: &[&str] = &["Malgun Gothic", "Apple SD Gothic Neo", "Noto Sans CJK KR", "NanumGothic"];
const GENERAL_CJK_FAMILIES: &[&str] = &["Arial Unicode MS", "WenQuanYi Zen Hei", "Droid Sans Fallback"];
/// These cover Greek, Cyrillic, Hebrew and Arabic.
const GENERAL_FAMILIES: &[&str] = &["Arial", "DejaVu Sans"];

/// Loaded on first use, because most files embed all fonts other than the standard ones.
static SYSTEM_FONTS: LazyLock<Database> = LazyLock::new(|| {
    let mut database = Database::new();
    database.load_system_fonts();
    database
});

/// Returns the content of a font file and the index of the font in it.
pub fn resolve_font(query: &FontQuery) -> Option<(FontData, u32)> {
    Some(match query {
        FontQuery::Standard(font) => font.get_font_data(),
        FontQuery::Fallback(query) => {
            find_system_font(query).and_then(read_font).unwrap_or_else(|| query.pick_standard_font().get_font_data())
        }
    })
}

/// Prefers the font of the same name, and then one for the same script.
fn find_system_font(query: &FallbackFontQuery) -> Option<&'static FaceInfo> {
    let name = query.post_script_name.as_deref().unwrap_or_default();
    if let Some(face) = SYSTEM_FONTS.faces().find(|face| face.post_script_name == name) {
        return Some(face);
    }
    let script_families = match query.character_collection.as_ref().map(|collection| &collection.family) {
        Some(CidFamily::AdobeJapan1) => [JAPANESE_FAMILIES, GENERAL_CJK_FAMILIES],
        Some(CidFamily::AdobeGB1) => [SIMPLIFIED_CHINESE_FAMILIES, GENERAL_CJK_FAMILIES],
        Some(CidFamily::AdobeCNS1) => [TRADITIONAL_CHINESE_FAMILIES, GENERAL_CJK_FAMILIES],
        Some(CidFamily::AdobeKorea1) => [KOREAN_FAMILIES, GENERAL_CJK_FAMILIES],
        _ => [GENERAL_FAMILIES, &[]],
    };
    // A style follows the family's name, as in "Calibri,Bold".
    let family_names = name.split([',', '-']).take(1).chain(script_families.into_iter().flatten().copied());
    let families: Vec<Family> = family_names.map(Family::Name).collect();
    let weight = if query.is_bold { Weight::BOLD } else { Weight::NORMAL };
    SYSTEM_FONTS.face(SYSTEM_FONTS.query(&Query { families: &families, weight, ..Query::default() })?)
}

fn read_font(face: &FaceInfo) -> Option<(FontData, u32)> {
    let Source::File(path) = &face.source else { return None };
    Some((Arc::new(fs::read(path).ok()?), face.index))
}
