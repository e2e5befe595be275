//! Errors of HTTP requests, searches and page fetches, and the descriptions in the egress log.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ErrorCode;

/// A failed request to a service. It displays as its cause followed by advice on what to do next.
///
/// `service` and `engine` are display names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
#[error("{} {}", self.format_cause(), self.format_advice())]
pub enum WebError {
    MalformedKey,
    HostNotAllowed {
        host: String,
    },
    TlsSetupFailed {
        cause: ConnectionFailure,
    },
    UntrustedCertificate {
        service: String,
    },
    /// `proxy` is `host:port`.
    ProxyFailed {
        proxy: String,
        cause: ConnectionFailure,
    },
    LocalServiceDown {
        service: String,
    },
    ServiceUnreachable {
        service: String,
        cause: ConnectionFailure,
    },
    MissingSearchKey {
        engine: String,
    },
    InvalidSearchKey {
        engine: String,
    },
    SearxngJsonDisabled,
    SearchQuotaExceeded {
        engine: String,
    },
    SearchRateLimited {
        engine: String,
    },
    KeylessSearchRateLimited {
        engine: String,
    },
    /// The engine's bot detection rejected the request.
    SearchBlocked {
        engine: String,
    },
    /// HTTP 200 with a body that is not a result list, such as a captive portal's page.
    UnexpectedSearchResponse {
        engine: String,
    },
    SearchFailed {
        engine: String,
        status: u16,
    },
    SearchOverBudget,
}

impl WebError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::MalformedKey | Self::MissingSearchKey { .. } | Self::InvalidSearchKey { .. } => ErrorCode::BadKey,
            Self::HostNotAllowed { .. } | Self::LocalServiceDown { .. } | Self::ServiceUnreachable { .. } => {
                ErrorCode::Offline
            }
            Self::TlsSetupFailed { .. } | Self::UntrustedCertificate { .. } => ErrorCode::Certificate,
            Self::ProxyFailed { .. } => ErrorCode::Proxy,
            Self::SearchQuotaExceeded { .. } => ErrorCode::NoCredit,
            Self::SearchRateLimited { .. } | Self::KeylessSearchRateLimited { .. } | Self::SearchBlocked { .. } => {
                ErrorCode::RateLimited
            }
            Self::SearxngJsonDisabled | Self::UnexpectedSearchResponse { .. } | Self::SearchFailed { .. } => {
                ErrorCode::Service
            }
            Self::SearchOverBudget => ErrorCode::Budget,
        }
    }

    /// The message without its advice, for a notice about a failure that a fallback has already handled.
    pub fn format_cause(&self) -> String {
        match self {
            Self::MalformedKey => {
                "That does not look like a key: a key is one run of plain letters, digits and dashes.".into()
            }
            Self::HostNotAllowed { host } => format!("FOOTNOTE_ONLY_HOSTS does not allow {host}."),
            Self::TlsSetupFailed { cause } => format!("Secure connections could not be set up ({cause})."),
            Self::UntrustedCertificate { service } => {
                format!("This computer does not trust the certificate that {service} showed, so nothing was sent.")
            }
            Self::ProxyFailed { proxy, cause } => format!("The proxy {proxy} did not let Footnote through ({cause})."),
            Self::LocalServiceDown { service } => format!("{service} is not running on this computer."),
            Self::ServiceUnreachable { service, cause } => format!("Footnote could not reach {service} ({cause})."),
            Self::MissingSearchKey { engine } => format!("{engine} needs a key to search."),
            Self::InvalidSearchKey { engine } => format!("{engine} did not accept the search key."),
            Self::SearxngJsonDisabled => "This SearXNG server does not give out results.".into(),
            Self::SearchQuotaExceeded { engine } => format!("Your {engine} account has used up its searches."),
            Self::SearchRateLimited { engine } => format!("{engine} is getting too many searches."),
            Self::KeylessSearchRateLimited { engine } => format!("{engine} has paused searches without a key for now."),
            Self::SearchBlocked { engine } => format!("{engine} is blocking searches from this computer for now."),
            Self::UnexpectedSearchResponse { engine } => format!("{engine} sent something other than search results."),
            Self::SearchFailed { engine, status } => format!("{engine} could not search just now (error {status})."),
            Self::SearchOverBudget => "A search would go over the spending cap.".into(),
        }
    }

    fn format_advice(&self) -> String {
        let advice = match self {
            Self::MalformedKey => "Copy it again.",
            Self::HostNotAllowed { .. } => "Add it there, or unset that variable.",
            Self::TlsSetupFailed { .. } => "Check this computer's certificates.",
            Self::UntrustedCertificate { .. } => {
                "Check the computer’s date. On a work or school network, ask for the network’s certificate to be \
                 installed."
            }
            Self::ProxyFailed { .. } => "Check this computer’s proxy settings and try again.",
            Self::LocalServiceDown { .. } => "Start it and try again.",
            Self::ServiceUnreachable { .. } => "Check your internet connection and try again.",
            Self::MissingSearchKey { .. } => "Add one in Settings.",
            Self::InvalidSearchKey { engine } => &format!("Copy it again from your {engine} account."),
            Self::SearxngJsonDisabled => "Add json to its search.formats setting.",
            Self::SearchQuotaExceeded { .. } => "Top it up, or choose another search engine in Settings.",
            Self::SearchRateLimited { .. } => "Wait a minute and try again.",
            Self::KeylessSearchRateLimited { engine } => {
                &format!("Try again later, or add a free {engine} key in Settings.")
            }
            Self::SearchBlocked { .. } => "Try again later.",
            Self::UnexpectedSearchResponse { .. } => "If this network needs a sign-in, do that and try again.",
            Self::SearchFailed { .. } => "Try again in a moment.",
            Self::SearchOverBudget => "Raise the cap in Settings.",
        };
        advice.to_owned()
    }
}

/// Why a connection failed. It displays as a fragment, for use in parentheses within another message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ConnectionFailure {
    #[error("it took too long to reply")]
    Timeout,
    #[error("it wants a name and password")]
    ProxyAuthenticationRequired,
    /// `message` is the text of the operating system, or of the HTTP or TLS library.
    #[error("{message}")]
    System { message: String },
    #[error("the connection failed")]
    Unknown,
}

/// Why a page could not be fetched.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PageError {
    #[error("Only web addresses that start with http or https can be read.")]
    UnsupportedScheme,
    #[error("It leads to this computer or a private network, which Footnote does not read from.")]
    PrivateIp,
    #[error("FOOTNOTE_ONLY_HOSTS does not allow this site.")]
    HostNotAllowed,
    /// The user's `SiteRules` exclude the URL.
    #[error("Your settings leave this site out.")]
    Excluded,
    #[error("No site of that name was found.")]
    DnsLookupFailed,
    #[error("The site could not be reached ({cause}).")]
    Unreachable { cause: ConnectionFailure },
    #[error("The site could not be reached ({cause}).")]
    ClientSetupFailed { cause: WebError },
    #[error("The site took too long to reply.")]
    Timeout,
    #[error("It is larger than the {} MB that Footnote reads.", max_bytes / 1_000_000)]
    TooLarge { max_bytes: usize },
    #[error("The site redirects in circles.")]
    TooManyRedirects,
    #[error("{}", describe_page_status(*status))]
    HttpStatus { status: u16 },
    /// The page failed with `cause`, and the web archive failed too, so it may have a copy.
    #[error("{cause} The Wayback Machine may have a copy, but is not answering just now.")]
    ArchiveUnavailable { cause: Box<PageError> },
}

fn describe_page_status(status: u16) -> &'static str {
    match status {
        401 | 403 | 406 | 451 => "The site blocked Footnote from reading it.",
        402 => "It is behind a paywall.",
        404 | 410 => "The page no longer exists.",
        429 => "The site is turning readers away for now.",
        _ => "The site answered with an error.",
    }
}

/// What an outgoing request contained, as listed in a turn's egress log.
#[derive(Debug, Clone, PartialEq)]
pub enum EgressDescription {
    Search {
        query: String,
    },
    PageRequest {
        url: String,
    },
    /// A redirect or an archive lookup that resulted from the request for `page_url`.
    FollowUpRequest {
        url: String,
        page_url: String,
    },
    Doi {
        doi: String,
    },
    PlaceName {
        name: String,
    },
    PlaceCoordinates {
        name: String,
    },
    /// A call of the judge, or the repair that follows it.
    Claims {
        has_files: bool,
    },
    /// Any other model call.
    Conversation {
        has_about_me: bool,
        has_files: bool,
    },
}

impl fmt::Display for EgressDescription {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Search { query } => write!(formatter, "The search “{query}”"),
            Self::PageRequest { url } => write!(formatter, "A request for {url}"),
            Self::FollowUpRequest { url, page_url } => {
                write!(formatter, "A request for {url}, which followed from {page_url}")
            }
            Self::Doi { doi } => write!(formatter, "The DOI {doi}, to look up its reference"),
            Self::PlaceName { name } => write!(formatter, "The place “{name}”"),
            Self::PlaceCoordinates { name } => write!(formatter, "The position of {name}"),
            Self::Claims { has_files } => {
                write!(
                    formatter,
                    "The question, the answer’s statements and {}, to check them",
                    describe_passages(*has_files)
                )
            }
            Self::Conversation { has_about_me, has_files } => {
                let about_me = if *has_about_me { ", About me" } else { "" };
                write!(formatter, "This conversation{about_me} and {}", describe_passages(*has_files))
            }
        }
    }
}

fn describe_passages(has_files: bool) -> &'static str {
    if has_files { "any passages of pages or of your files" } else { "any passages of pages" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_nested_connection_failure() {
        let error = WebError::ServiceUnreachable { service: "Acme".into(), cause: ConnectionFailure::Timeout };
        assert_eq!(error.format_cause(), "Footnote could not reach Acme (it took too long to reply).");
        assert_eq!(
            error.to_string(),
            "Footnote could not reach Acme (it took too long to reply). Check your internet connection and try again."
        );
    }

    #[test]
    fn formats_page_size_limit_in_megabytes() {
        let error = PageError::TooLarge { max_bytes: 50_000_000 };
        assert_eq!(error.to_string(), "It is larger than the 50 MB that Footnote reads.");
    }
}
