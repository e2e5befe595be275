//! The HTTP client: the host allowlist, proxy selection, timeouts, and requests to configured services.

use std::{collections::HashMap, sync::Arc, time::Duration};

use footnote_domain::{AppError, ConnectionFailure, WebError};
use hyper_util::client::proxy::matcher::Matcher;
use parking_lot::Mutex;
use reqwest::{Client, Method, Proxy, RequestBuilder, Response, StatusCode, redirect};
use url::{Position, Url};

use crate::{
    Endpoint, HostList, RequestError, RetryPolicy,
    connection_error::{classify_connection_error, extract_root_cause},
    ip_policy::is_loopback,
    proxy_auto_config::ProxyAutoConfig,
    resolver::PinnedResolver,
};

const USER_AGENT: &str = concat!("Footnote/", env!("CARGO_PKG_VERSION"), " (desktop research assistant)");
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The total timeout of a page fetch, and the idle timeout of a download.
pub(crate) const PAGE_TIMEOUT: Duration = Duration::from_secs(30);

/// Called with each URL before a request is sent to it.
pub type RequestObserver<'a> = &'a (dyn Fn(&Url) + Sync);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ClientKind {
    /// For APIs that the user configured, which may be on a private network.
    Service,
    /// For untrusted URLs. It resolves hosts with the [`PinnedResolver`].
    Page,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Route {
    Direct,
    /// A proxy from the environment or the system's manual settings, which `reqwest` reads with its credentials.
    ManualProxy(Url),
    AutoConfigProxy(Url),
}

pub struct HttpClient {
    /// `FOOTNOTE_ONLY_HOSTS`. `None` allows every host.
    allowed_hosts: Option<HostList>,
    /// `FOOTNOTE_LOCAL_PAGES`: hosts whose pages may be fetched from private IP addresses.
    pub(crate) local_page_hosts: HostList,
    pub(crate) resolver: Arc<PinnedResolver>,
    proxy_matcher: Matcher,
    /// `None` with `allowed_hosts`, because the system would download the script from a host of its own choice.
    proxy_auto_config: Option<ProxyAutoConfig>,
    /// Clients are built on first use, because loading the system's certificates would slow down every startup.
    clients: Mutex<HashMap<(ClientKind, Route), Result<Client, WebError>>>,
}

impl HttpClient {
    pub fn new(allowed_hosts: Option<HostList>, local_page_hosts: HostList) -> Self {
        Self {
            proxy_auto_config: allowed_hosts.is_none().then(ProxyAutoConfig::from_system),
            allowed_hosts,
            local_page_hosts,
            resolver: Arc::default(),
            proxy_matcher: Matcher::from_system(),
            clients: Mutex::default(),
        }
    }

    pub(crate) fn is_host_allowed(&self, url: &Url) -> bool {
        self.allowed_hosts.as_ref().is_none_or(|hosts| hosts.contains_url(url))
    }

    /// The `host:port` of the system proxy for `url`.
    pub fn find_proxy(&self, url: &Url) -> Option<String> {
        match self.select_route(url) {
            Route::Direct => None,
            Route::ManualProxy(proxy_url) | Route::AutoConfigProxy(proxy_url) => {
                Some(proxy_url[Position::BeforeHost..Position::AfterPort].into())
            }
        }
    }

    /// `allowed_hosts` applies to a proxy as to any other host.
    fn select_route(&self, url: &Url) -> Route {
        if is_loopback(url) {
            return Route::Direct;
        }
        let manual_proxy = url.as_str().parse().ok().and_then(|uri| self.proxy_matcher.intercept(&uri));
        let route = match manual_proxy.and_then(|proxy| Url::parse(&proxy.uri().to_string()).ok()) {
            Some(proxy_url) => self.is_host_allowed(&proxy_url).then_some(Route::ManualProxy(proxy_url)),
            None => {
                self.proxy_auto_config.as_ref().and_then(|config| config.find_proxy(url)).map(Route::AutoConfigProxy)
            }
        };
        route.unwrap_or(Route::Direct)
    }

    /// Builds a request for `path` under the base URL of `endpoint`, which may be local. Redirects are not followed, so
    /// an API key never reaches another origin.
    pub fn build_service_request(
        &self,
        method: Method,
        endpoint: &Endpoint,
        path: &str,
    ) -> Result<RequestBuilder, AppError> {
        let mut url = endpoint.base_url.clone();
        url.set_path(&format!("{}{path}", endpoint.base_url.path().trim_end_matches('/')));
        if !self.is_host_allowed(&url) {
            return Err(WebError::HostNotAllowed { host: url.host_str().unwrap_or_default().into() }.into());
        }
        Ok(self.get_client(&url, ClientKind::Service)?.request(method, url))
    }

    /// Sends `request`. `service_name` is used in error messages. An `Ok` response has any status, and comes from the
    /// service rather than from the proxy.
    pub async fn send_request(&self, service_name: &str, request: RequestBuilder) -> Result<Response, RequestError> {
        let response = request.send().await.map_err(|error| self.classify_error(service_name, &error))?;
        if response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED
            && let Some(proxy) = self.find_proxy(response.url())
        {
            let error = WebError::ProxyFailed { proxy, cause: ConnectionFailure::ProxyAuthenticationRequired };
            return Err(RequestError::new(error, RetryPolicy::Never));
        }
        Ok(response)
    }

    /// Classifies a transport `error` of a request to `service_name`.
    pub fn classify_error(&self, service_name: &str, error: &reqwest::Error) -> RequestError {
        classify_connection_error(service_name, error, error.url().and_then(|url| self.find_proxy(url)))
    }

    pub(crate) fn get_client(&self, url: &Url, kind: ClientKind) -> Result<Client, WebError> {
        let route = self.select_route(url);
        self.clients.lock().entry((kind, route)).or_insert_with_key(|(_, route)| self.build_client(kind, route)).clone()
    }

    fn build_client(&self, kind: ClientKind, route: &Route) -> Result<Client, WebError> {
        let to_setup_error = |error| WebError::TlsSetupFailed { cause: extract_root_cause(&error) };
        let builder = Client::builder()
            .user_agent(USER_AGENT)
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        let mut builder = match route {
            Route::Direct => builder.no_proxy(),
            Route::ManualProxy(_) => builder,
            Route::AutoConfigProxy(proxy_url) => builder.proxy(Proxy::all(proxy_url.clone()).map_err(to_setup_error)?),
        };
        if kind == ClientKind::Page {
            builder = builder.dns_resolver(self.resolver.clone()).read_timeout(PAGE_TIMEOUT);
        }
        builder.build().map_err(to_setup_error)
    }
}

#[cfg(test)]
mod tests {
    use proxy_watch::pac::parse_find_proxy_result;
    use tokio::{io::AsyncReadExt, net::TcpListener};

    use super::*;

    fn build_test_request(base_url: &str) -> Result<RequestBuilder, AppError> {
        let client = HttpClient::new(Some(HostList::parse("127.0.0.1:9")), HostList::default());
        let endpoint = Endpoint { base_url: base_url.parse().unwrap(), api_key: None };
        client.build_service_request(Method::GET, &endpoint, "/v1/models")
    }

    #[test]
    fn appends_path_to_base_url() {
        let request = build_test_request("http://127.0.0.1:9/gateway/").unwrap().build().unwrap();
        assert_eq!(request.url().path(), "/gateway/v1/models");
    }

    #[test]
    fn rejects_service_outside_host_allowlist() {
        let error = build_test_request("http://127.0.0.1:10").unwrap_err();
        assert_eq!(error, WebError::HostNotAllowed { host: "127.0.0.1".into() }.into());
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn connects_through_the_proxy_that_the_auto_config_script_selects() {
        let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let script_result = format!("PROXY {}; DIRECT", proxy.local_addr().unwrap());
        let auto_config = ProxyAutoConfig::new(Box::new(move |_| parse_find_proxy_result(&script_result).unwrap()));
        let client = HttpClient {
            proxy_matcher: Matcher::builder().build_lossy(),
            proxy_auto_config: Some(auto_config),
            ..HttpClient::new(Some(HostList::parse("model.invalid:443")), HostList::default())
        };
        let endpoint = Endpoint { base_url: "https://model.invalid".parse().unwrap(), api_key: None };
        let request = client.build_service_request(Method::GET, &endpoint, "/v1/models").unwrap();

        let mut request_line = *b"CONNECT ?????????????:???";
        let receive_request = async { proxy.accept().await.unwrap().0.read_exact(&mut request_line).await.unwrap() };
        tokio::select! {
            biased;
            _ = receive_request => {}
            result = client.send_request("A", request) => panic!("the request bypassed the proxy: {result:?}"),
        }
        assert_eq!(&request_line, b"CONNECT model.invalid:443");
    }
}
