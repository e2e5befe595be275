//! The host allowlists given by `FOOTNOTE_ONLY_HOSTS` and `FOOTNOTE_LOCAL_PAGES`.

use url::Url;

/// Lowercase `host:port` entries.
#[derive(Debug, Clone, Default)]
pub struct HostList(Vec<String>);

impl HostList {
    /// Parses comma-separated `host:port` entries.
    pub fn parse(text: &str) -> Self {
        Self(text.split(',').map(|entry| entry.trim().to_lowercase()).collect())
    }

    pub fn contains_url(&self, url: &Url) -> bool {
        url.host_str()
            .zip(url.port_or_known_default())
            .is_some_and(|(host, port)| self.0.contains(&format!("{host}:{port}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_both_host_and_port() {
        let hosts = HostList::parse("Wiki.Example:443, 127.0.0.1:81");
        for (url, expected) in [
            ("https://wiki.example/a", true),
            ("http://127.0.0.1:81", true),
            ("http://wiki.example", false),
            ("http://127.0.0.1:82", false),
            ("http://127.0.0.1:81@a.example", false),
        ] {
            assert_eq!(hosts.contains_url(&url.parse().unwrap()), expected, "{url}");
        }
    }
}
