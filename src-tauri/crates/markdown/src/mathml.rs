//! Converts the LaTeX of a formula to a MathML tree that has only allowlisted elements and attributes.

use std::{collections::BTreeMap, sync::LazyLock, thread};

use footnote_domain::MathElement;
use math_core::{LatexToMathML, MathDisplay};
use regex::Regex;
use roxmltree::{Document, Node};

const MAX_LATEX_BYTES: usize = 2000;
/// math-core's parser recurses without a limit. This much stack holds one level for each of `MAX_LATEX_BYTES`.
const PARSER_STACK_BYTES: usize = 256 << 20;
/// Bounds the recursion of everything that renders the tree.
const MAX_ELEMENT_DEPTH: usize = 40;

const TOKEN_TAGS: [&str; 4] = ["mi", "mn", "mo", "mtext"];
/// Any other element becomes an `mrow`.
const LAYOUT_TAGS: [&str; 20] = [
    "math",
    "menclose",
    "mfrac",
    "mmultiscripts",
    "mover",
    "mpadded",
    "mphantom",
    "mprescripts",
    "mroot",
    "mrow",
    "mspace",
    "msqrt",
    "msub",
    "msubsup",
    "msup",
    "mtable",
    "mtd",
    "mtr",
    "munder",
    "munderover",
];
const ATTRIBUTE_NAMES: [&str; 16] = [
    "accent",
    "accentunder",
    "display",
    "displaystyle",
    "form",
    "linethickness",
    "lspace",
    "mathvariant",
    "maxsize",
    "minsize",
    "movablelimits",
    "notation",
    "rspace",
    "stretchy",
    "symmetric",
    "width",
];

/// A recursive macro can double its argument at each expansion.
static MACRO_DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\(?:[a-z]*command|[gex]?def|let|Declare[a-zA-Z]*)(?:[^a-zA-Z]|$)").unwrap());
/// Each formula is converted alone, so each of these would be numbered "(1)".
static NUMBERED_ENVIRONMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\\(?:begin|end)\{(?:equation|align|gather|multline))\}").unwrap());

/// Returns the `math` element of `latex`. Returns `None` if `latex` is invalid, defines a macro, or exceeds
/// `MAX_LATEX_BYTES` or `MAX_ELEMENT_DEPTH`; the caller then shows `latex` itself.
pub fn convert_latex(latex: &str, is_display: bool) -> Option<MathElement> {
    if latex.len() > MAX_LATEX_BYTES || MACRO_DEFINITION.is_match(latex) {
        return None;
    }
    let build_tree = || {
        let display = if is_display { MathDisplay::Block } else { MathDisplay::Inline };
        let latex = NUMBERED_ENVIRONMENT.replace_all(latex, "$1*}");
        let mathml = LatexToMathML::default().convert_with_local_state(&latex, display).ok()?.mathml;
        // These two entities are HTML's, and undefined in XML.
        let xml = mathml.replace("&InvisibleTimes;", "\u{2062}").replace("&ApplyFunction;", "\u{2061}");
        convert_element(Document::parse(&xml).ok()?.root_element(), 0)
    };
    thread::scope(|scope| {
        thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn_scoped(scope, build_tree).ok()?.join().ok()?
    })
}

fn convert_element(node: Node, depth: usize) -> Option<MathElement> {
    if depth > MAX_ELEMENT_DEPTH {
        return None;
    }
    let tag = TOKEN_TAGS.into_iter().chain(LAYOUT_TAGS).find(|tag| node.has_tag_name(*tag)).unwrap_or("mrow");
    let mut attributes: BTreeMap<&str, String> =
        ATTRIBUTE_NAMES.into_iter().filter_map(|name| Some((name, node.attribute(name)?.into()))).collect();
    // The window's content security policy forbids `style`, in which math-core gives the alignment of a cell.
    let style = node.attribute("style").unwrap_or_default();
    if let Some(side) = ["left", "right"].into_iter().find(|side| style.contains(&format!("text-align: {side}"))) {
        attributes.insert("columnalign", side.into());
    }
    let mut element = MathElement { tag, attributes, text: String::new(), children: Vec::new() };
    if TOKEN_TAGS.contains(&tag) {
        // This drops the HTML that `\eqref` and `\textbf` put inside a token.
        element.text = node.descendants().filter(Node::is_text).filter_map(|text_node| text_node.text()).collect();
    } else {
        let children = node.children().filter(Node::is_element).map(|child| convert_element(child, depth + 1));
        element.children = children.collect::<Option<_>>()?;
    }
    Some(element)
}
