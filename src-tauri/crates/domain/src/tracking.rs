//! Removes the query parameters that identify a campaign or a click, and not the page.

use url::Url;

const TRACKING_PREFIXES: [&str; 6] = ["utm_", "mtm_", "pk_", "_hs", "mc_", "wt_"];
#[rustfmt::skip]
const TRACKING_NAMES: [&str; 18] = [
    "fbclid", "gclid", "gclsrc", "gad_source", "dclid", "gbraid", "wbraid", "msclkid", "twclid", "ttclid", "yclid",
    "igshid", "srsltid", "mkt_tok", "_ga", "_gl", "ref_src", "wt.mc_id",
];

/// The other parameters keep their order and their encoding.
pub fn remove_tracking_parameters(url: &Url) -> Url {
    let mut clean_url = url.clone();
    if let Some(query) = url.query() {
        let parameters: Vec<&str> = query.split('&').filter(|parameter| !is_tracking_parameter(parameter)).collect();
        clean_url.set_query((!parameters.is_empty()).then(|| parameters.join("&")).as_deref());
    }
    clean_url
}

fn is_tracking_parameter(parameter: &str) -> bool {
    let name = parameter.split('=').next().unwrap_or_default().to_ascii_lowercase();
    TRACKING_NAMES.contains(&&*name) || TRACKING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_parameters_that_select_the_page() {
        for (url, expected) in [
            ("https://a.test/p?utm_source=x&fbclid=1", "https://a.test/p"),
            ("https://a.test/p?id=a%20b&UTM_Medium=x&flag#part", "https://a.test/p?id=a%20b&flag#part"),
        ] {
            assert_eq!(remove_tracking_parameters(&url.parse().unwrap()).as_str(), expected);
        }
    }
}
