//! Builds and sends authenticated HTTP requests to one provider.

use std::sync::Arc;

use footnote_domain::{AppError, ModelError};
use footnote_web::{Endpoint, HttpClient, KeyStatus, RequestError};
use reqwest::{Method, RequestBuilder, Response};

use crate::{Protocol, Provider, anthropic, errors::classify_provider_error};

/// A provider with its configured base URL and API key.
#[derive(Clone)]
pub struct ProviderClient {
    pub http_client: Arc<HttpClient>,
    pub provider: &'static Provider,
    pub endpoint: Endpoint,
}

impl ProviderClient {
    pub fn get_name(&self) -> &'static str {
        self.provider.service.name
    }

    pub(crate) fn build_request(&self, method: Method, path: &str) -> Result<RequestBuilder, AppError> {
        let request = self.http_client.build_service_request(method, &self.endpoint, path)?;
        Ok(match self.provider.protocol {
            Protocol::Anthropic => {
                let request = request.header("anthropic-version", anthropic::API_VERSION);
                self.endpoint.add_key_header(request, "x-api-key", "")
            }
            _ => self.endpoint.add_key_header(request, "authorization", "Bearer "),
        })
    }

    /// Any status other than 2xx is an error.
    pub(crate) async fn send_request(&self, request: RequestBuilder) -> Result<Response, RequestError> {
        let response = self.http_client.send_request(self.get_name(), request).await?;
        let status = response.status();
        if status.is_success() {
            self.endpoint.report_key_status(KeyStatus::Accepted);
            return Ok(response);
        }
        let headers = response.headers().clone();
        let body = response.json().await.unwrap_or_default();
        let error = classify_provider_error(self.get_name(), Some(status.as_u16()), &body);
        if matches!(error.cause, AppError::Model(ModelError::InvalidKey { .. } | ModelError::WorkspaceKeyRequired)) {
            self.endpoint.report_key_status(KeyStatus::Rejected);
        }
        Err(error.with_retry_headers(&headers))
    }
}
