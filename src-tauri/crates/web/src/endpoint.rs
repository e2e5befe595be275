//! A service's base URL and API key, and request authentication with that key.

use std::{fmt, sync::Arc};

use footnote_domain::{AppError, WebError};
use reqwest::{RequestBuilder, header::HeaderValue};
use url::Url;

/// What a response implies about the API key of its request.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum KeyStatus {
    Accepted,
    Rejected,
}

/// A secret that can be added to a request, but not read or printed.
#[derive(Clone)]
pub struct ApiKey {
    value: HeaderValue,
    on_status: Option<Arc<dyn Fn(KeyStatus) + Send + Sync>>,
}

impl ApiKey {
    /// Fails unless `text` is one or more visible ASCII characters.
    pub fn new(text: &str) -> Result<Self, AppError> {
        let is_well_formed = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        match HeaderValue::from_str(text) {
            Ok(value) if is_well_formed => Ok(Self { value, on_status: None }),
            _ => Err(WebError::MalformedKey.into()),
        }
    }

    /// `on_status` is called whenever a service accepts or rejects the returned key.
    pub fn with_status_observer(self, on_status: impl Fn(KeyStatus) + Send + Sync + 'static) -> Self {
        Self { on_status: Some(Arc::new(on_status)), ..self }
    }

    fn to_header_value(&self, prefix: &str) -> HeaderValue {
        let bytes = [prefix.as_bytes(), self.value.as_bytes()].concat();
        let mut value = HeaderValue::from_bytes(&bytes).expect("prefix and key are valid header values");
        value.set_sensitive(true);
        value
    }
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ApiKey(redacted)")
    }
}

/// A service's base URL, with the API key that is bound to it.
#[derive(Debug, Clone)]
pub struct Endpoint {
    pub base_url: Url,
    pub api_key: Option<ApiKey>,
}

impl Endpoint {
    pub fn report_key_status(&self, status: KeyStatus) {
        if let Some(ApiKey { on_status: Some(on_status), .. }) = &self.api_key {
            on_status(status);
        }
    }

    /// Sets the header `header_name` to `prefix` followed by the API key, if there is one.
    pub fn add_key_header(&self, request: RequestBuilder, header_name: &str, prefix: &str) -> RequestBuilder {
        match &self.api_key {
            Some(api_key) => request.header(header_name, api_key.to_header_value(prefix)),
            None => request,
        }
    }

    /// Sets the query parameter `parameter_name` to the API key, if there is one. For services that accept no header.
    pub(crate) fn add_key_parameter(&self, request: RequestBuilder, parameter_name: &str) -> RequestBuilder {
        match &self.api_key {
            Some(api_key) => request.query(&[(parameter_name, api_key.value.to_str().unwrap_or_default())]),
            None => request,
        }
    }
}

#[cfg(test)]
mod tests {
    use footnote_domain::ErrorCode;

    use super::*;

    #[test]
    fn rejects_malformed_keys() {
        for text in ["", "two words", "line\nbreak", "“quoted”"] {
            assert_eq!(ApiKey::new(text).unwrap_err().get_code(), ErrorCode::BadKey, "{text:?}");
        }
    }

    #[test]
    fn redacts_key_in_debug_output() {
        let api_key = ApiKey::new("sk-secret").unwrap();
        assert!(!format!("{api_key:?} {:?}", api_key.to_header_value("Bearer ")).contains("secret"));
    }
}
