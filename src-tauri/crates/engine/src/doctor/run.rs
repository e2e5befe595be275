//! Runs the probes concurrently and assembles their report.

use std::{env::consts, path::MAIN_SEPARATOR};

use footnote_domain::{DoctorReport, DoctorSummary, ProbeFinding, ProbeKind, ProbeName, ProbeResult, ProbeStatus};

use super::{
    cost_ledger::CostLedger,
    local_probes::{probe_data_directory, probe_keychain},
    probe::Probe,
    proxy::derive_proxy_probe,
    service_probes::{probe_models, probe_search_engines},
};
use crate::{Result, engine::Engine, services::Services};

/// `engine` is the result of opening the engine. After an error, such as that the window holds the history, all probes
/// that cost nothing still run.
pub async fn run_doctor(engine: Result<Engine>) -> DoctorReport {
    let services = match &engine {
        Ok(engine) => Ok(engine.services.clone()),
        Err(_) => Services::from_environment().map(Into::into),
    };
    let probes = match services {
        Ok(services) => run_probes(&services, &engine).await,
        Err(error) => vec![Probe::new(ProbeKind::Settings, ProbeName::Settings, ProbeFinding::Error(error))],
    };
    let mut results: Vec<ProbeResult> = probes.iter().map(Probe::to_result).collect();
    if let Some(home_directory) = dirs::home_dir().filter(|directory| directory.parent().is_some()) {
        for text in results.iter_mut().flat_map(|result| result.next_step.iter_mut().chain([&mut result.message])) {
            // The path of the home directory contains the user's name.
            *text = text.replace(&home_directory.join("").display().to_string(), &format!("~{MAIN_SEPARATOR}"));
        }
    }
    DoctorReport {
        version: env!("CARGO_PKG_VERSION").into(),
        platform: format!("{} {}", consts::OS, consts::ARCH),
        summary: summarize_results(&results).to_string(),
        probes: results,
    }
}

async fn run_probes(services: &Services, engine: &Result<Engine>) -> Vec<Probe> {
    let settings = services.settings_file.get_settings();
    let ledger = CostLedger::new(engine.as_ref().ok().map(|engine| &engine.history), &settings.user_settings.limits);
    let (keychain_probe, directory_probe, mut service_probes, engine_probes) = tokio::join!(
        probe_keychain(!settings.keychain_entries.is_empty()),
        probe_data_directory(&services.environment.data_directory, engine.as_ref().err().cloned()),
        probe_models(services, &ledger),
        probe_search_engines(services, &ledger),
    );
    service_probes.extend(engine_probes);
    let proxy_probe = derive_proxy_probe(&service_probes, |url| services.http_client.find_proxy(url));
    [keychain_probe, directory_probe, proxy_probe].into_iter().chain(service_probes).collect()
}

fn summarize_results(results: &[ProbeResult]) -> DoctorSummary {
    let has_status = |status| results.iter().any(|result| result.status == status);
    if has_status(ProbeStatus::Failed) {
        DoctorSummary::Failed
    } else if has_status(ProbeStatus::Warning) {
        DoctorSummary::Warning
    } else {
        DoctorSummary::Passed
    }
}
