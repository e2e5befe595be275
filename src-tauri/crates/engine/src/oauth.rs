//! Obtains an OpenRouter API key through OAuth with PKCE in the user's browser, so that no key has to be pasted.

use std::{mem::DropGuard, sync::Arc, time::Duration};

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use footnote_domain::{EngineError, OAuthCallbackPage, SettingsView};
use footnote_web::Endpoint;
use reqwest::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tiny_http::{Response, Server};
use url::Url;
use uuid::Uuid;

use crate::{Result, blocking::run_blocking, engine::Engine};

/// The lifetime of OpenRouter's authorization code.
const AUTHORIZATION_TIMEOUT: Duration = Duration::from_mins(10);
const CODE_EXCHANGE_TIMEOUT: Duration = Duration::from_secs(30);
const CODE_CHALLENGE_METHOD: &str = "S256";

impl Engine {
    /// Runs the OAuth flow and saves the resulting key. `open_browser` must show its URL in the user's browser.
    pub async fn sign_in_with_oauth(&self, open_browser: impl FnOnce(Url) -> Result<()>) -> Result<SettingsView> {
        let service = &self.services.find_provider("openrouter")?.service;
        let endpoint = Endpoint { base_url: self.services.resolve_base_url(service)?, api_key: None };
        let code_verifier = format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
        let code = request_authorization_code(&endpoint.base_url, &code_verifier, open_browser).await?;

        let http_client = &self.services.http_client;
        let request_body =
            json!({ "code": code, "code_verifier": code_verifier, "code_challenge_method": CODE_CHALLENGE_METHOD });
        let request = http_client
            .build_service_request(Method::POST, &endpoint, "/auth/keys")?
            .json(&request_body)
            .timeout(CODE_EXCHANGE_TIMEOUT);
        let response = http_client.send_request(service.name, request).await.map_err(|error| error.cause)?;
        let response_body: Value = response.json().await.unwrap_or_default();
        let key_text = response_body["key"].as_str().ok_or(EngineError::SignInCodeRejected)?;
        self.save_key(None, key_text).await
    }
}

/// Opens the authorization page, and waits on a loopback port for the redirect that carries the code.
async fn request_authorization_code(
    base_url: &Url,
    code_verifier: &str,
    open_browser: impl FnOnce(Url) -> Result<()>,
) -> Result<String> {
    let server = Arc::new(Server::http("127.0.0.1:0").map_err(|_| EngineError::SignInListenFailed)?);
    // After a timeout or cancellation, this ends `wait_for_callback` and so releases the port.
    let _unblock_guard = DropGuard::new(server.clone(), |server| server.unblock());
    let port = server.server_addr().to_ip().map_or_default(|socket_address| socket_address.port());
    // The path is random, so that another web page cannot submit its own code.
    let callback_path = format!("/callback/{}", Uuid::new_v4().simple());

    let mut authorization_url = base_url.join("/auth").map_err(|_| EngineError::Internal)?;
    authorization_url
        .query_pairs_mut()
        .append_pair("callback_url", &format!("http://localhost:{port}{callback_path}"))
        .append_pair("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(code_verifier)))
        .append_pair("code_challenge_method", CODE_CHALLENGE_METHOD);
    open_browser(authorization_url)?;

    let callback_future =
        run_blocking(move || Ok(wait_for_callback(&server, &callback_path).ok_or(EngineError::SignInCancelled)?));
    let timeout_result = tokio::time::timeout(AUTHORIZATION_TIMEOUT, callback_future).await;
    timeout_result.map_err(|_| EngineError::SignInTimedOut)?
}

/// Blocks until `callback_path` is requested, and returns its `code` parameter. Returns `None` if that is missing or
/// if `server` is unblocked.
fn wait_for_callback(server: &Server, callback_path: &str) -> Option<String> {
    for request in server.incoming_requests() {
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        if path != callback_path {
            request.respond(Response::empty(404)).ok();
            continue;
        }
        let code = url::form_urlencoded::parse(query.as_bytes())
            .find(|(name, _)| name == "code")
            .map(|(_, value)| value.into_owned());
        request.respond(Response::from_string(OAuthCallbackPage.to_string())).ok();
        return code;
    }
    None
}
