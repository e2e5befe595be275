//! Converts transport errors, where no response was received, to typed errors.

use std::{error::Error, iter};

use footnote_domain::{ConnectionFailure, WebError};

use crate::{RequestError, RetryPolicy, ip_policy::is_loopback};

/// Classifies the `error` of a request to `service_name`. `proxy` is the `host:port` that the request went through.
pub(crate) fn classify_connection_error(
    service_name: &str,
    error: &reqwest::Error,
    proxy: Option<String>,
) -> RequestError {
    let service = service_name.to_owned();
    let cause = if error.is_timeout() { ConnectionFailure::Timeout } else { extract_root_cause(error) };
    let web_error = if matches!(&cause, ConnectionFailure::System { message } if message.contains("certificate")) {
        WebError::UntrustedCertificate { service }
    } else if error.is_connect()
        && let Some(proxy) = proxy
    {
        WebError::ProxyFailed { proxy, cause }
    } else if error.is_connect() && error.url().is_some_and(is_loopback) {
        WebError::LocalServiceDown { service }
    } else {
        WebError::ServiceUnreachable { service, cause }
    };
    // A failure to connect means that the network or the server is down, which a retry does not fix.
    RequestError::new(web_error, if error.is_connect() { RetryPolicy::Never } else { RetryPolicy::Backoff })
}

/// The innermost source of `error`. The text of `error` itself is never used: it includes the URL, which can contain
/// an API key.
pub(crate) fn extract_root_cause(error: &reqwest::Error) -> ConnectionFailure {
    let Some(root_cause) = iter::successors(error.source(), |&error| error.source()).last() else {
        return ConnectionFailure::Unknown;
    };
    let mut message = root_cause.to_string();
    if let Some(offset) = message.find(" (os error") {
        message.truncate(offset);
    }
    ConnectionFailure::System { message }
}
