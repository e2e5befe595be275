//! Recognizes a request for consent to cookies and tracking by its topics, which are the same in every language.

use std::sync::LazyLock;

use regex::RegexSet;

use super::flat_dom::{FlatDom, Node};

/// One pattern per topic: cookies, consent, personal data and advertising. The stems are in lowercase.
static TOPICS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new([
        "cookie|куки|кукі|бисквитк|колачић|kolačić|piškot|çerez|eväste|ciastecz|süti|kakor|informasjonskaps|slapuk|\
         sīkdat|küpsis|galetes|témoins|traceurs|クッキー|쿠키|تعريف الارتباط|کوکی|עוגיות|कुकी|คุกกี้",
        "consent|consenso|accept|agree|akzept|zustimm|einwillig|einverstanden|acept|accett|aceit|toestemming|akkoord|\
         samtyck|samtykk|godkänn|godta|hyväksy|suostum|zgod|akcept|souhlas|súhlas|elfogad|hozzájárul|kabul|setuju|\
         đồng ý|chấp nhận|соглас|принять|згод|прийня|съглас|αποδ[οέ]χ|συναίν|συγκατ|同意|接受|동의|허용|موافق|قبول|\
         מסכי|הסכמ|सहमत|स्वीकार|ยอมรับ|ยินยอม",
        "privac|privat|personal data|datenschutz|personenbezogen|confidentialit|vie privée|données|datos|dados|dati |\
         gegevens|personuppgift|personvern|personoplys|tietosuoj|prywatno|danych|soukrom|osobní|adatvéd|gizlilik|\
         kişisel|конфиденц|конфіденц|персональн|απορρ|δεδομ|プライバシー|個人情報|隐私|隱私|개인정보|خصوصية|פרטיות|गोपनीय",
        "partner|partenaire|socios|parceiro|kumppan|партн[её]р|personali[sz]|personnalis|advertis| ads|werbung|\
         publici|pubblicit|annun|anunci|anúnci|annons|advertent|reklam|mainon|mainos|hirdet|iklan|quảng cáo|реклам|\
         διαφημ|広告|广告|廣告|광고|إعلان|פרסו|विज्ञापन|โฆษณา|we use cookies",
    ])
    .expect("each of the patterns is a valid regex")
});
const COOKIE_TOPIC_INDEX: usize = 0;
const CONSENT_TOPIC_INDEX: usize = 1;
/// The labels of accept buttons that do not mention consent, in lowercase.
const CONFIRMATIONS: [&str; 14] = [
    "ok",
    "okay",
    "yes",
    "ja",
    "oui",
    "sí",
    "sì",
    "sim",
    "да",
    "got it",
    "allow",
    "allow all",
    "continue",
    "verstanden",
];
const MAX_BUTTON_LABEL_BYTES: usize = 50;

pub fn has_any_topic(lowercase_text: &str) -> bool {
    TOPICS.is_match(lowercase_text)
}

/// A recipe mentions cookies too, and a contract mentions consent, but neither has a second topic.
pub fn is_consent_request(lowercase_text: &str) -> bool {
    let topics = TOPICS.matches(lowercase_text);
    topics.iter().count() >= if topics.matched(COOKIE_TOPIC_INDEX) { 2 } else { 3 }
}

pub fn is_button(node: &Node) -> bool {
    match node.tag {
        "button" => true,
        "input" => matches!(node.get_attribute("type"), Some("submit" | "button")),
        "a" | "div" | "span" if node.stats.text_bytes <= MAX_BUTTON_LABEL_BYTES => {
            node.class.contains("btn") || node.class.contains("button") || node.role == "button"
        }
        _ => false,
    }
}

/// Whether the node at `index` is a button or a link that gives consent.
pub fn is_accept_control(dom: &FlatDom, index: usize) -> bool {
    let node = &dom[index];
    if node.stats.text_bytes > MAX_BUTTON_LABEL_BYTES || !(is_button(node) || node.tag == "a") {
        return false;
    }
    let input_value = node.get_attribute("value").filter(|_| node.tag == "input");
    let label = input_value.map_or_else(|| dom.collect_short_text(index), String::from).to_lowercase();
    let has_consent_topic = || TOPICS.matches(&label).matched(CONSENT_TOPIC_INDEX);
    // A link such as "How to obtain consent" leads to another page.
    let is_command = is_button(node) || label.split_whitespace().count() <= 2;
    CONFIRMATIONS.contains(&label.trim().trim_end_matches(['!', '.'])) || (is_command && has_consent_topic())
}
