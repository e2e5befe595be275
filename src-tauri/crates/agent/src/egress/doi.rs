//! DOI look-ups through the gate. The user requests each one from a form that shows the DOI and names the service.
//! That permits this one request, and stores no grant, which would also let a model's queries reach the service.

use std::sync::Arc;

use footnote_domain::{AppError, EgressDescription, Limits, ReferenceRecord, Taint};
use footnote_web::{Endpoint, HttpClient, fetch_doi_record};
use url::Url;

use super::{
    consent::ConsentConfig,
    gate::{EgressGate, record_request},
};
use crate::{budget::Budget, event_sink::EventSink};

/// Sends `doi` and nothing else to Crossref at `endpoint`, and records that in the egress log of turn `turn_index`.
pub async fn look_up_doi(
    sink: Arc<dyn EventSink>,
    http_client: &HttpClient,
    endpoint: &Endpoint,
    doi: &str,
    turn_index: u32,
) -> Result<ReferenceRecord, AppError> {
    let budget = Arc::new(Budget::new(sink.clone(), Limits::default()));
    let gate = EgressGate::new(sink, ConsentConfig::default(), Arc::default(), budget, Taint::default());
    gate.request_doi_record(http_client, endpoint, doi, turn_index).await
}

impl EgressGate {
    async fn request_doi_record(
        &self,
        http_client: &HttpClient,
        endpoint: &Endpoint,
        doi: &str,
        turn_index: u32,
    ) -> Result<ReferenceRecord, AppError> {
        let log_request =
            |url: &Url| record_request(&*self.sink, url, EgressDescription::Doi { doi: doi.into() }, Some(turn_index));
        fetch_doi_record(http_client, endpoint, doi, &log_request).await
    }
}
