//! Streams a large file, from an offset if the server supports ranges. There is an idle timeout, but none on the total
//! duration.

use footnote_domain::{PageError, SiteRules};
use reqwest::{
    Response, StatusCode,
    header::{self, HeaderMap, HeaderValue},
};
use tokio::time::timeout;
use url::Url;

use crate::{
    HttpClient,
    client::{ClientKind, PAGE_TIMEOUT},
    cookie_jar::CookieJar,
    page::{MAX_REDIRECTS, find_redirect_url, to_page_error},
};

pub struct Download {
    /// The offset in the file of the first chunk: the requested one, or 0 if the server sends the whole file.
    pub start_offset: u64,
    response: Response,
}

impl HttpClient {
    /// The origin of `url` is a configured service, so it may be on a private network. A redirect to another origin is
    /// validated like a page.
    pub async fn start_download(&self, url: &Url, offset: u64) -> Result<Download, PageError> {
        // Offsets refer to the file, so it must not be compressed in transit.
        let mut headers = HeaderMap::from_iter([(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"))]);
        if offset > 0 {
            headers.insert(header::RANGE, format!("bytes={offset}-").try_into().expect("digits are valid in a header"));
        }
        let response =
            timeout(PAGE_TIMEOUT, self.request_file(url, headers)).await.map_err(|_| PageError::Timeout)??;
        Ok(Download {
            start_offset: if response.status() == StatusCode::PARTIAL_CONTENT { offset } else { 0 },
            response,
        })
    }

    async fn request_file(&self, service_url: &Url, headers: HeaderMap) -> Result<Response, PageError> {
        if !self.is_host_allowed(service_url) {
            return Err(PageError::HostNotAllowed);
        }
        let client = self
            .get_client(service_url, ClientKind::Service)
            .map_err(|cause| PageError::ClientSetupFailed { cause })?;
        let mut url = service_url.clone();
        for _ in 0..=MAX_REDIRECTS {
            if url.origin() != service_url.origin() {
                return Ok(self
                    .follow_redirects(url, headers, &SiteRules::default(), &|_| Ok(()), &mut CookieJar::default())
                    .await?
                    .1);
            }
            let response = client.get(url.clone()).headers(headers.clone()).send().await.map_err(to_page_error)?;
            if response.status().is_success() {
                return Ok(response);
            }
            url = find_redirect_url(&url, &response)?;
        }
        Err(PageError::TooManyRedirects)
    }
}

impl Download {
    /// Returns `None` at the end of the response.
    pub async fn read_chunk(&mut self) -> Result<Option<impl AsRef<[u8]> + use<>>, PageError> {
        timeout(PAGE_TIMEOUT, self.response.chunk()).await.map_err(|_| PageError::Timeout)?.map_err(to_page_error)
    }
}
