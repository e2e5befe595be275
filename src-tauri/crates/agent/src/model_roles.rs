//! The models of a turn by role (primary, auxiliary, judge, fallback), and failover between them.

use std::sync::Arc;

use footnote_domain::{AgentNotice, AppError, ErrorCode, ModelChoice};
use parking_lot::Mutex;

use crate::{
    egress::{EgressGate, GatedModel},
    event_sink::EventSink,
};

const MAX_RETRIES: usize = 4;
/// Switching to the fallback model is faster than further retries.
const MAX_RETRIES_WITH_FALLBACK: usize = 1;
/// The context window from which text sizes are not scaled down.
const FULL_SIZE_CONTEXT_TOKENS: u32 = 24_000;

pub struct ModelRoles {
    auxiliary: Option<Arc<GatedModel>>,
    state: Mutex<FailoverState>,
}

struct FailoverState {
    primary: Arc<GatedModel>,
    /// `None` after it has become the primary model.
    fallback: Option<Arc<GatedModel>>,
    successor: Option<ModelChoice>,
    has_switched: bool,
    has_judge_failed: bool,
}

impl ModelRoles {
    pub fn new(primary: GatedModel, auxiliary: Option<GatedModel>, fallback: Option<GatedModel>) -> Self {
        let fallback = fallback.map(Arc::new);
        let state = FailoverState {
            primary: Arc::new(primary),
            fallback,
            successor: None,
            has_switched: false,
            has_judge_failed: false,
        };
        Self { auxiliary: auxiliary.map(Arc::new), state: Mutex::new(state) }
    }

    pub(crate) fn get_primary(&self) -> Arc<GatedModel> {
        self.state.lock().primary.clone()
    }

    pub(crate) fn get_auxiliary(&self) -> Option<Arc<GatedModel>> {
        self.auxiliary.clone()
    }

    /// The auxiliary model, or else the cheapest capable one at the primary model's provider. If it is `None` or
    /// fails, the primary model judges.
    pub(crate) fn find_dedicated_judge(&self) -> Option<Arc<GatedModel>> {
        if self.state.lock().has_judge_failed {
            return None;
        }
        self.get_auxiliary().or_else(|| self.get_primary().create_judge_model().map(Arc::new))
    }

    /// Has the primary model judge from now on, so that timeouts and batch sizes are those that suit it.
    pub(crate) fn disable_dedicated_judge(&self) {
        self.state.lock().has_judge_failed = true;
    }

    /// The model that a request to the judge goes to first.
    pub(crate) fn get_judge(&self) -> Arc<GatedModel> {
        self.find_dedicated_judge().unwrap_or_else(|| self.get_primary())
    }

    /// The model that replaced a retired primary model. The caller should save it in the settings.
    pub fn get_successor(&self) -> Option<ModelChoice> {
        self.state.lock().successor.clone()
    }

    pub(crate) fn get_max_retries(&self) -> usize {
        if self.state.lock().fallback.is_some() { MAX_RETRIES_WITH_FALLBACK } else { MAX_RETRIES }
    }

    /// The hosts of all models that do not run on this computer.
    pub fn list_remote_hosts(&self) -> Vec<String> {
        let state = self.state.lock();
        let models = [&*state.primary].into_iter().chain(self.auxiliary.as_deref()).chain(state.fallback.as_deref());
        models.filter_map(GatedModel::get_remote_host).collect()
    }

    /// Reduces `size`, an amount of text or a count, in proportion for a primary model with a small context window.
    pub(crate) fn scale_to_context(&self, size: usize) -> usize {
        let context_tokens = self.get_primary().get_context_window().min(FULL_SIZE_CONTEXT_TOKENS);
        size * context_tokens as usize / FULL_SIZE_CONTEXT_TOKENS as usize
    }

    /// Replaces `failed_model` with its successor if it was retired, or else with the fallback model. Returns whether
    /// the primary model now differs from `failed_model`. A replacement that `gate` does not authorize is not used.
    pub(crate) async fn switch_to_fallback(
        &self,
        failed_model: &Arc<GatedModel>,
        error: &AppError,
        gate: &EgressGate,
        sink: &dyn EventSink,
    ) -> bool {
        let is_retired = error.get_code() == ErrorCode::UnknownModel && !self.state.lock().has_switched;
        let successor = if is_retired { failed_model.find_successor().await.map(Arc::new) } else { None };
        let fallback = self.state.lock().fallback.clone().filter(|_| is_model_unavailable(error));
        let mut replacement = successor.clone().or(fallback);
        if let Some(model) = replacement.clone()
            && gate.authorize_model(&model).await.is_err()
        {
            replacement = None;
        }

        let mut state = self.state.lock();
        // A concurrent call has already switched.
        if !Arc::ptr_eq(&state.primary, failed_model) {
            return true;
        }
        let Some(replacement) = replacement else { return false };
        let replacement_name = replacement.get_name().into();
        let notice = if successor.is_some() {
            state.successor = Some(replacement.get_choice().clone());
            AgentNotice::ModelRetired {
                retired_model: failed_model.get_name().into(),
                successor_model: replacement_name,
            }
        } else {
            state.fallback = None;
            AgentNotice::FallbackModelUsed { cause: error.clone(), fallback_model: replacement_name }
        };
        sink.record_notice(notice);
        state.primary = replacement;
        state.has_switched = true;
        true
    }
}

/// Whether `error` is caused by the model or its provider, as opposed to the request or the budget.
fn is_model_unavailable(error: &AppError) -> bool {
    !matches!(
        error.get_code(),
        ErrorCode::Budget | ErrorCode::MonthlyBudget | ErrorCode::TooLong | ErrorCode::Refused | ErrorCode::NoConsent
    )
}

#[cfg(test)]
mod tests {
    use footnote_domain::{AgentError, Event};

    use super::*;
    use crate::test_support::{MemorySink, create_model};

    fn create_gate() -> Arc<EgressGate> {
        crate::test_support::create_model_client(&Arc::default(), Arc::new(create_roles())).gate
    }

    fn create_roles() -> ModelRoles {
        ModelRoles::new(create_model("primary", 100_000), None, Some(create_model("fallback", 6000)))
    }

    #[tokio::test]
    async fn switches_once_when_concurrent_calls_fail() {
        let (roles, sink) = (create_roles(), MemorySink::default());
        let failed_model = roles.get_primary();
        let error = AgentError::EmptyAnswer.into();
        assert_eq!(roles.get_max_retries(), MAX_RETRIES_WITH_FALLBACK);

        assert!(roles.switch_to_fallback(&failed_model, &error, &create_gate(), &sink).await);
        assert!(roles.switch_to_fallback(&failed_model, &error, &create_gate(), &sink).await);
        assert_eq!(roles.get_primary().get_name(), "fallback");
        assert_eq!(roles.get_max_retries(), MAX_RETRIES);
        assert_eq!(sink.count_events(|event| matches!(event, Event::Notice { .. })), 1);
        assert!(!roles.switch_to_fallback(&roles.get_primary(), &error, &create_gate(), &sink).await);
    }

    #[tokio::test]
    async fn keeps_the_primary_model_after_a_refusal_or_a_cost_limit() {
        let (roles, sink) = (create_roles(), MemorySink::default());
        for error in [AgentError::QuestionRefused, AgentError::TurnCostLimitReached { limit_usd: 1.0 }] {
            assert!(!roles.switch_to_fallback(&roles.get_primary(), &error.into(), &create_gate(), &sink).await);
        }
        assert_eq!(roles.get_primary().get_name(), "primary");
    }

    #[test]
    fn scales_sizes_down_only_for_a_small_context_window() {
        assert_eq!(create_roles().scale_to_context(1000), 1000);
        assert_eq!(ModelRoles::new(create_model("small", 6000), None, None).scale_to_context(1000), 250);
    }
}
