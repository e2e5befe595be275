//! Converts MathML to Office Math Markup (OMML), the format of Word's equations.

use std::collections::BTreeMap;

use footnote_domain::MathElement;
use itertools::Itertools;

use crate::markup::escape_markup;

const NARY_OPERATORS: &str = "∑∏∐∫∬∭∮⋃⋂⋀⋁⨁⨂";
/// The operand of an n-ary operator ends before one of these.
const OPERAND_TERMINATORS: &str = "=≠≈≡<>≤≥+−±,;→⇒";
/// Each parenthesis and n-ary operator can add a level of recursion.
const MAX_GROUP_COUNT: usize = 80;
const OPENING_FENCES: &str = "([{⟨⌊⌈|‖∣";
const CLOSING_FENCES: &str = ")]}⟩⌋⌉|‖∣";
const BARS: &str = "‾¯_\u{305}\u{332}";
/// Word takes only combining accents.
const COMBINING_ACCENTS: [(&str, &str); 8] = [
    ("^", "\u{302}"),
    ("ˆ", "\u{302}"),
    ("~", "\u{303}"),
    ("˜", "\u{303}"),
    ("˙", "\u{307}"),
    ("¨", "\u{308}"),
    ("ˇ", "\u{30c}"),
    ("→", "\u{20d7}"),
];
/// LibreOffice reads these as its own formula syntax unless they are text: it shows `P(A|B)` as "P(A∨B)".
const RESERVED_CHARACTERS: &str = "|#&%^_~`";
/// Word draws a dotted box for an empty argument, and LibreOffice an error mark for a missing operand.
const EMPTY_ARGUMENT: &str = "<m:r><m:rPr><m:nor/></m:rPr><m:t>\u{200b}</m:t></m:r>";

/// Returns `None` if `math` exceeds `MAX_GROUP_COUNT`.
pub fn render_equation(math: &MathElement, is_display: bool) -> Option<String> {
    let opens_group = |character: char| matches!(character, '(' | '[') || NARY_OPERATORS.contains(character);
    if math.collect_text().matches(opens_group).count() > MAX_GROUP_COUNT {
        return None;
    }
    let equation = wrap_xml("oMath", &convert_row(&math.children));
    Some(if is_display { wrap_xml("oMathPara", &equation) } else { equation })
}

fn wrap_xml(tag: &str, content: &str) -> String {
    format!("<m:{tag}>{}</m:{tag}>", if content.is_empty() { EMPTY_ARGUMENT } else { content })
}

/// Returns the element `tag` with `properties` as pairs of name and value, and `arguments` as pairs of tag and XML.
fn build_object(tag: &str, properties: &[(&str, &str)], arguments: &[(&str, String)]) -> String {
    let format_property = |(name, value): &(&str, &str)| format!(r#"<m:{name} m:val="{}"/>"#, escape_markup(value));
    let properties = properties.iter().map(format_property).join("");
    let arguments = arguments.iter().map(|(tag, content)| wrap_xml(tag, content)).join("");
    format!("<m:{tag}><m:{tag}Pr>{properties}</m:{tag}Pr>{arguments}</m:{tag}>")
}

fn is_operator_among(element: &MathElement, operators: &str) -> bool {
    element.tag == "mo" && element.text.chars().next().is_some_and(|operator| operators.contains(operator))
}

/// Returns the element that has the scripts or limits of `element`, or else `element` itself.
fn get_base(element: &MathElement) -> &MathElement {
    let is_scripted = matches!(element.tag, "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover");
    element.children.first().filter(|_| is_scripted).unwrap_or(element)
}

fn convert_row(elements: &[MathElement]) -> String {
    convert_grouped_row(&group_parentheses(elements))
}

fn convert_grouped_row(mut elements: &[MathElement]) -> String {
    let is_operator = |element: &MathElement| element.tag == "mo" && !is_operator_among(element, NARY_OPERATORS);
    let lacks_left_operand =
        elements.first().is_some_and(|first| is_operator(first) && !is_operator_among(first, "+−±"));
    let lacks_right_operand = elements.last().is_some_and(is_operator);
    let mut xml = String::from(if lacks_left_operand { EMPTY_ARGUMENT } else { "" });
    while let [element, remaining_elements @ ..] = elements {
        elements = remaining_elements;
        if is_operator_among(get_base(element), NARY_OPERATORS) {
            let operand_end = elements.iter().position(|element| is_operator_among(element, OPERAND_TERMINATORS));
            let operand;
            (operand, elements) = elements.split_at(operand_end.unwrap_or(elements.len()));
            xml += &convert_nary(element, &get_base(element).text, operand);
        } else {
            xml += &convert_element(element);
        }
    }
    xml + if lacks_right_operand { EMPTY_ARGUMENT } else { "" }
}

/// Wraps each pair of parentheses or brackets in an `mrow`. In `(a + b)^2`, LaTeX gives the script to the closing
/// parenthesis alone, and OMML to the whole group.
fn group_parentheses(elements: &[MathElement]) -> Vec<MathElement> {
    let mut output: Vec<MathElement> = Vec::new();
    let mut opener_indexes = Vec::new();
    for mut element in elements.iter().cloned() {
        if is_operator_among(&element, "([") {
            opener_indexes.push(output.len());
        } else if is_operator_among(get_base(&element), ")]")
            && let Some(opener_index) = opener_indexes.pop()
        {
            let closer = if element.children.is_empty() { &mut element } else { &mut element.children[0] };
            let children = output.drain(opener_index..).chain([closer.clone()]).collect();
            *closer = MathElement { tag: "mrow", attributes: BTreeMap::new(), text: String::new(), children };
        }
        output.push(element);
    }
    output
}

fn convert_nary(element: &MathElement, operator: &str, operand: &[MathElement]) -> String {
    let (lower, upper) = match (element.tag, &element.children[..]) {
        ("msub" | "munder", [_, lower]) => (Some(lower), None),
        ("msup" | "mover", [_, upper]) => (None, Some(upper)),
        (_, [_, lower, upper]) => (Some(lower), Some(upper)),
        _ => (None, None),
    };
    let format_hidden = |limit: Option<&MathElement>| if limit.is_none() { "1" } else { "0" };
    let properties = [("chr", operator), ("subHide", format_hidden(lower)), ("supHide", format_hidden(upper))];
    let [lower, upper] = [lower, upper].map(|limit| limit.map_or_default(convert_element));
    build_object("nary", &properties, &[("sub", lower), ("sup", upper), ("e", convert_grouped_row(operand))])
}

fn convert_element(element: &MathElement) -> String {
    let convert_arguments = |tags: &[&'static str]| {
        tags.iter()
            .copied()
            .zip(element.children.iter().map(|child| convert_row(std::slice::from_ref(child))))
            .collect_vec()
    };
    match (element.tag, &element.children[..]) {
        ("mi" | "mn" | "mo" | "mtext", _) => convert_token(element),
        ("mspace", _) if element.get_attribute("width").is_some() => render_run("<m:nor/>", " "),
        ("mphantom", _) => String::new(),
        ("mfrac", _) => {
            let fraction_type = if element.get_attribute("linethickness") == Some("0") { "noBar" } else { "bar" };
            build_object("f", &[("type", fraction_type)], &convert_arguments(&["num", "den"]))
        }
        ("msub", _) => build_object("sSub", &[], &convert_arguments(&["e", "sub"])),
        ("msup", _) => build_object("sSup", &[], &convert_arguments(&["e", "sup"])),
        ("msubsup", _) => build_object("sSubSup", &[], &convert_arguments(&["e", "sub", "sup"])),
        ("msqrt", children) => {
            build_object("rad", &[("degHide", "1")], &[("deg", String::new()), ("e", convert_row(children))])
        }
        ("mroot", [base, degree]) => {
            build_object("rad", &[], &[("deg", convert_element(degree)), ("e", convert_element(base))])
        }
        ("mover", [base, mark]) => attach_mark(convert_element(base), mark, true),
        ("munder", [base, mark]) => attach_mark(convert_element(base), mark, false),
        ("munderover", [base, lower, upper]) => {
            attach_mark(attach_mark(convert_element(base), lower, false), upper, true)
        }
        ("mmultiscripts", [base, scripts @ ..]) => convert_multiscripts(base, scripts),
        ("menclose", children)
            if element.get_attribute("notation").is_some_and(|notation| notation.contains("strike")) =>
        {
            let properties = ["hideTop", "hideBot", "hideLeft", "hideRight", "strikeBLTR"].map(|name| (name, "1"));
            build_object("borderBox", &properties, &[("e", convert_row(children))])
        }
        ("mtable", rows) => convert_table(rows),
        (_, children) => convert_fenced_row(children).unwrap_or_else(|| convert_row(children)),
    }
}

fn convert_token(token: &MathElement) -> String {
    let text = token.text.replace('\u{2061}', "\u{2009}").replace(['\u{2062}', '\u{2063}', '\u{fe00}', '\u{fe01}'], "");
    let is_name = text.chars().filter(|character| character.is_alphabetic()).count() > 1;
    match token.tag {
        _ if text.is_empty() => String::new(),
        tag if tag == "mtext" || RESERVED_CHARACTERS.contains(&text) => render_run("<m:nor/>", &text),
        _ if is_name || token.get_attribute("mathvariant") == Some("normal") => {
            render_run(r#"<m:sty m:val="p"/>"#, &text)
        }
        _ => render_run("", &text),
    }
}

fn render_run(properties: &str, text: &str) -> String {
    format!(
        r#"<m:r><m:rPr>{properties}</m:rPr><w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr><m:t xml:space="preserve">{}</m:t></m:r>"#,
        escape_markup(text)
    )
}

/// Places an accent, a bar, a brace or a limit above or below the XML `base`.
fn attach_mark(base: String, mark: &MathElement, is_above: bool) -> String {
    let position = if is_above { "top" } else { "bot" };
    let accent = COMBINING_ACCENTS.iter().find(|(spacing, combining)| [*spacing, *combining].contains(&&*mark.text));
    if is_operator_among(mark, BARS) {
        build_object("bar", &[("pos", position)], &[("e", base)])
    } else if is_operator_among(mark, "⏞⏟") {
        build_object("groupChr", &[("chr", &mark.text), ("pos", position)], &[("e", base)])
    } else if is_above && let Some((_, combining)) = accent {
        build_object("acc", &[("chr", combining)], &[("e", base)])
    } else {
        build_object(if is_above { "limUpp" } else { "limLow" }, &[], &[("e", base), ("lim", convert_element(mark))])
    }
}

/// `scripts` are pairs of subscript and superscript. Those after `mprescripts` precede `base`.
fn convert_multiscripts(base: &MathElement, scripts: &[MathElement]) -> String {
    let mut xml = convert_element(base);
    for (side_index, side_scripts) in scripts.split(|script| script.tag == "mprescripts").enumerate() {
        for [lower, upper] in side_scripts.as_chunks().0 {
            let (lower, upper) = (("sub", convert_element(lower)), ("sup", convert_element(upper)));
            xml = match side_index {
                0 => build_object("sSubSup", &[], &[("e", xml), lower, upper]),
                _ => build_object("sPre", &[], &[lower, upper, ("e", xml)]),
            };
        }
    }
    xml
}

fn convert_table(rows: &[MathElement]) -> String {
    let column_count = rows.iter().map(|row| row.children.len()).max().unwrap_or_default();
    let convert_cells = |row: &MathElement| {
        let cells = row.children.iter().map(|cell| convert_row(&cell.children));
        cells.pad_using(column_count, |_| String::new()).map(|cell| wrap_xml("e", &cell)).join("")
    };
    build_object("m", &[], &rows.iter().map(|row| ("mr", convert_cells(row))).collect_vec())
}

/// Returns delimiters that grow with their content, if `elements` starts with a fence and no other one is inside.
fn convert_fenced_row(elements: &[MathElement]) -> Option<String> {
    let [opener, remaining_elements @ ..] = elements else { return None };
    let is_fence = |element: &MathElement, fences: &str| {
        element.tag == "mo" && element.text.trim_matches('\u{2063}').is_empty() || is_operator_among(element, fences)
    };
    let (closer, content) = match remaining_elements {
        [content @ .., closer] if is_fence(closer, CLOSING_FENCES) => (closer.text.trim_matches('\u{2063}'), content),
        [table] if table.tag == "mtable" => ("", remaining_elements),
        _ => return None,
    };
    // The fences of a row such as `(a)(b)` are no pair.
    let content = group_parentheses(content);
    let has_inner_fence = content.iter().any(|element| is_operator_among(get_base(element), ")]"));
    let is_pair = !has_inner_fence && !(is_operator_among(opener, "|‖∣") && content.contains(opener));
    let properties = [("begChr", opener.text.trim_matches('\u{2063}')), ("endChr", closer)];
    (is_fence(opener, OPENING_FENCES) && is_pair)
        .then(|| build_object("d", &properties, &[("e", convert_grouped_row(&content))]))
}

#[cfg(test)]
mod tests {
    use footnote_markdown::convert_latex;

    use super::{EMPTY_ARGUMENT, render_equation};

    fn convert_to_omml(latex: &str) -> Option<String> {
        render_equation(&convert_latex(latex, false).unwrap(), false)
    }

    #[test]
    fn gives_script_to_whole_parenthesized_group() {
        let xml = convert_to_omml("(a + b)^2").unwrap();
        assert!(xml.starts_with("<m:oMath><m:sSup><m:sSupPr></m:sSupPr><m:e><m:d>"), "{xml}");
    }

    #[test]
    fn ends_operand_of_sum_outside_parentheses() {
        let xml = convert_to_omml(r"\sum_i (x - y) + z").unwrap();
        let (operand, remainder) = xml.split_once("</m:nary>").unwrap();
        assert!(operand.contains(">y<") && remainder.contains(">z<"), "{xml}");
    }

    #[test]
    fn writes_bar_as_text_and_supplies_missing_operand() {
        let xml = convert_to_omml("= a|b").unwrap();
        assert!(xml.starts_with(&format!("<m:oMath>{EMPTY_ARGUMENT}")), "{xml}");
        assert!(xml.split("<m:r>").any(|run| run.contains(">|<") && run.contains("<m:nor/>")), "{xml}");
    }

    #[test]
    fn bounds_nesting_of_parentheses() {
        let nest = |depth| format!("{}x{}", "(".repeat(depth), ")".repeat(depth));
        assert!(convert_to_omml(&nest(80)).is_some());
        assert_eq!(convert_to_omml(&nest(900)), None);
    }
}
