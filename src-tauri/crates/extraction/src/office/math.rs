//! Writes an Office Math (OMML) equation on one line. Its elements imply operators and brackets.

use itertools::Itertools;
use roxmltree::Node;

use super::xml::NodeExt;
use crate::emphasis::format_superscript;

const DEFAULT_ACCENT: &str = "\u{302}";
const COMBINING_OVERLINE: &str = "\u{305}";

/// `node` is an `oMath` element, or any element within one.
pub fn format_math<'a>(node: Node<'a, 'a>) -> String {
    let format_child = |name| node.find_child(name).map_or_default(format_math);
    let join_children = |name, separator| node.find_children(name).map(format_math).join(separator);
    let format_scripts = || {
        let [subscript, superscript] =
            [("_", "sub"), ("^", "sup")].map(|(marker, name)| format_script(marker, format_child(name)));
        if superscript.is_empty() { subscript } else { format!("{}{superscript}", subscript.trim_end()) }
    };
    match node.get_name() {
        "t" => node.text().unwrap_or_default().into(),
        "del" | "moveFrom" => String::new(),
        "phant" if node.find_by_path(&["phantPr", "show"]).is_some() && !node.is_toggle_on(&["phantPr", "show"]) => {
            String::new()
        }
        "f" if node.get_property(&["fPr", "type"]) == Some("noBar") => {
            format!("{} choose {}", group_operand(format_child("num")), group_operand(format_child("den")))
        }
        // The spaces keep the digits of a mixed number apart, and a following factor out of the denominator.
        "f" => format!(" {}/{} ", group_operand(format_child("num")), group_operand(format_child("den"))),
        "sSub" | "sSup" | "sSubSup" => {
            let base = format_child("e");
            let is_enclosed = node.find_by_path(&["e", "d"]).is_some() || node.get_name() == "sSub";
            (if is_enclosed { base } else { group_operand(base) }) + &format_scripts()
        }
        "sPre" => format!(" {}{}", format_scripts(), format_child("e")),
        "rad" => format!(" {}√({})", format_superscript(&format_child("deg")), format_child("e").trim()),
        "nary" => {
            let operator = node.get_property(&["naryPr", "chr"]).unwrap_or("∫");
            let upper_limit = Some(format_child("sup")).filter(|limit| !limit.is_empty());
            let upper_limit = upper_limit.map_or_default(|limit| format!("^{}", group_operand(limit)));
            let lower_limit = format_script("_", format_child("sub"));
            format!("{operator}{}{upper_limit} {}", lower_limit.trim_end(), format_child("e"))
        }
        "d" => {
            let get_delimiter = |name, default| node.get_property(&["dPr", name]).unwrap_or(default);
            let content = join_children("e", get_delimiter("sepChr", "|"));
            format!("{}{}{}", get_delimiter("begChr", "("), content.trim(), get_delimiter("endChr", ")"))
        }
        "func" => format!(" {} {}", format_child("fName"), format_child("e")),
        "limLow" => format_child("e") + &format_script("_", format_child("lim")),
        "limUpp" => format_child("e") + &format_script("^", format_child("lim")),
        "acc" => group_operand(format_child("e")) + node.get_property(&["accPr", "chr"]).unwrap_or(DEFAULT_ACCENT),
        "bar" => group_operand(format_child("e")) + COMBINING_OVERLINE,
        "m" if node.find_child("mr").is_some() => join_children("mr", "; "),
        "mr" => join_children("e", ", "),
        "eqArr" => join_children("e", "; "),
        "oMathPara" => join_children("oMath", "; "),
        _ => node.children().map(format_math).collect(),
    }
}

/// Adds parentheses unless `operand` is one number or one character.
fn group_operand(operand: String) -> String {
    let operand = operand.trim();
    let is_number = operand.chars().all(|character| character.is_ascii_digit() || character == '.');
    if is_number || operand.chars().count() == 1 { operand.into() } else { format!("({operand})") }
}

/// `marker` is "^" or "_". An integer exponent becomes superscript digits, as in running text.
fn format_script(marker: &str, script: String) -> String {
    match script.trim() {
        "" => String::new(),
        exponent if marker == "^" && exponent.trim_start_matches(['-', '−']).parse::<u32>().is_ok() => {
            format_superscript(exponent)
        }
        // Without the space, a following digit would join the script.
        _ => format!("{marker}{} ", group_operand(script)),
    }
}
