//! The `weather` tool: geocodes a place name with Open-Meteo, and registers its forecast as a source.

use footnote_calculator::dates::format_date;
use footnote_domain::{
    Activity, AgentError, AgentNotice, AppError, Document, EgressDescription, Origin, PartKind, StepSummary,
    ToolCallError, normalize_whitespace,
};
use footnote_sources::LoadedDocument;
use footnote_text::detect_query_language;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{
    excerpt::show_whole_document,
    output::{ToolError, ToolOutput},
    tool::Tool,
};
use crate::{agent_context::AgentContext, turn_context::TurnContext};

/// An ambiguous name resolves to its largest location if that has this many times the population of the next.
const MIN_POPULATION_RATIO: f64 = 10.0;
const MAX_LISTED_LOCATIONS: usize = 5;
/// The lowest WMO weather code of each condition, in ascending order.
const WEATHER_CONDITIONS: [(u64, &str); 13] = [
    (0, "clear"),
    (1, "mainly clear"),
    (2, "partly cloudy"),
    (3, "overcast"),
    (45, "fog"),
    (51, "drizzle"),
    (56, "freezing drizzle"),
    (61, "rain"),
    (66, "freezing rain"),
    (71, "snow"),
    (80, "rain showers"),
    (85, "snow showers"),
    (95, "thunderstorm"),
];

#[derive(Deserialize, JsonSchema)]
pub struct Weather {
    place: String,
    /// Of `place` if not English, such as "de"
    language: Option<String>,
}

impl Tool for Weather {
    const NAME: &str = "weather";
    const DESCRIPTION: &str = include_str!("../../prompts/weather.txt");

    fn is_available(turn: &TurnContext) -> bool {
        turn.request.allows_web
    }

    fn summarize_call(&self) -> StepSummary {
        StepSummary::Weather { location: self.place.clone() }
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        agent.sink.report_activity(Activity::FetchingWeather);
        let query = LocationQuery::from_text(&self.place);
        let geocoding_results = geocode_name(agent, &query.name, self.select_language()).await?;
        let locations = resolve_location(&query, &geocoding_results)?;
        let forecast = fetch_forecast(agent, locations[0]).await?;
        agent.sink.record_notice(AgentNotice::WeatherAttribution);
        let alternatives = match &locations[1..] {
            [] => String::new(),
            other_locations => {
                format!("\nOther places of that name: {}", list_quoted_names(other_locations).join(", "))
            }
        };
        Ok(show_whole_document(agent, forecast.into()).into_output(&alternatives))
    }
}

impl Weather {
    /// The geocoder matches and returns names in this language only.
    fn select_language(&self) -> &str {
        let language = self.language.as_deref().and_then(|tag| tag.split(['-', '_']).next());
        let is_language_code = |code: &&str| code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_lowercase());
        language.filter(is_language_code).or_else(|| detect_query_language(&self.place)).unwrap_or("en")
    }
}

/// A place such as "Paris, Texas, USA", split at its commas.
struct LocationQuery<'a> {
    text: &'a str,
    /// Lowercase.
    name: String,
    /// Lowercase names of regions or countries.
    qualifiers: Vec<String>,
}

impl<'a> LocationQuery<'a> {
    fn from_text(text: &'a str) -> Self {
        let mut parts = text.split(',').map(|part| part.trim().to_lowercase());
        Self { text, name: parts.next().unwrap_or_default(), qualifiers: parts.collect() }
    }
}

async fn geocode_name(agent: &AgentContext, name: &str, language: &str) -> Result<Vec<Value>, AppError> {
    let base_url = &agent.turn.config.weather_urls.geocoding;
    let description = EgressDescription::PlaceName { name: name.into() };
    let parameters = [("name", name), ("count", "20"), ("language", language)];
    let (_, body) = fetch_json(agent, base_url, "/v1/search", &parameters, description).await?;
    Ok(body["results"].as_array().cloned().unwrap_or_default())
}

/// Returns the locations that match `query`, largest first. The list is not empty, and its first item is unambiguous.
fn resolve_location<'a>(query: &LocationQuery, geocoding_results: &'a [Value]) -> Result<Vec<&'a Value>, ToolError> {
    if geocoding_results.is_empty() {
        let cause = ToolCallError::LocationNotFound { location: query.text.into() };
        return Err(ToolError::new(cause, "Try the nearest town."));
    }
    let mut locations = geocoding_results.iter().collect_vec();
    locations.retain(|location| query.qualifiers.iter().all(|qualifier| is_in_region(location, qualifier)));
    let has_exact_name = |location: &&Value| get_string_field(location, "name").to_lowercase() == query.name;
    if locations.iter().any(has_exact_name) {
        locations.retain(has_exact_name);
    }
    locations.sort_by(|left, right| get_population(right).total_cmp(&get_population(left)));

    let is_unambiguous = match locations[..] {
        [] => false,
        [_] => true,
        [first, second, ..] => {
            get_population(first) >= MIN_POPULATION_RATIO * get_population(second)
                || format_full_name(first) == format_full_name(second)
        }
    };
    if is_unambiguous {
        return Ok(locations);
    }
    if locations.is_empty() {
        locations.extend(geocoding_results);
    }
    let candidates = locations.into_iter().take(MAX_LISTED_LOCATIONS).map(format_full_name).collect();
    let cause = ToolCallError::AmbiguousLocation { location: query.text.into(), candidates };
    Err(ToolError::new(cause, "Call again with one of these if the user meant it, or else ask them."))
}

async fn fetch_forecast(agent: &AgentContext, location: &Value) -> Result<LoadedDocument, AppError> {
    let [latitude, longitude] = ["latitude", "longitude"].map(|axis| location[axis].to_string());
    let parameters = [
        ("latitude", &*latitude),
        ("longitude", &longitude),
        ("timezone", "auto"),
        ("current", "temperature_2m,weather_code,wind_speed_10m"),
        ("daily", "weather_code,temperature_2m_min,temperature_2m_max,precipitation_sum"),
    ];
    let base_url = &agent.turn.config.weather_urls.forecast;
    let name = format_full_name(location);
    let description = EgressDescription::PlaceCoordinates { name: name.clone() };
    let (url, forecast) = fetch_json(agent, base_url, "/v1/forecast", &parameters, description).await?;
    Ok(LoadedDocument::new(url, Origin::Web, build_forecast_document(&name, &forecast)))
}

/// Returns the URL of the request and the body of the response.
async fn fetch_json(
    agent: &AgentContext,
    base_url: &Url,
    path: &str,
    parameters: &[(&str, &str)],
    description: EgressDescription,
) -> Result<(Url, Value), AppError> {
    let turn = &agent.turn;
    let response = turn.gate.request_weather(&turn.config.search, base_url, path, parameters, description).await?;
    let url = response.url().clone();
    let is_success = response.status().is_success();
    match response.json().await {
        Ok(body) if is_success => Ok((url, body)),
        _ => Err(AgentError::WeatherUnavailable.into()),
    }
}

fn get_string_field<'a>(object: &'a Value, field: &str) -> &'a str {
    object[field].as_str().unwrap_or_default()
}

fn get_population(location: &Value) -> f64 {
    location["population"].as_f64().unwrap_or(1.0)
}

fn is_in_region(location: &Value, qualifier: &str) -> bool {
    let qualifier = match qualifier {
        "usa" => "us",
        "uk" => "gb",
        _ => qualifier,
    };
    let fields = ["country", "country_code", "admin1", "admin2"];
    fields.iter().any(|field| get_string_field(location, field).to_lowercase() == qualifier)
}

fn format_full_name(location: &Value) -> String {
    let parts = ["name", "admin1", "country"].map(|field| get_string_field(location, field));
    normalize_whitespace(&parts.into_iter().filter(|part| !part.is_empty()).join(", "))
}

fn list_quoted_names(locations: &[&Value]) -> Vec<String> {
    locations.iter().take(MAX_LISTED_LOCATIONS).map(|location| format!("{:?}", format_full_name(location))).collect()
}

fn describe_condition(weather_code: &Value) -> &'static str {
    let condition =
        weather_code.as_u64().and_then(|code| WEATHER_CONDITIONS.iter().rfind(|(min_code, _)| code >= *min_code));
    condition.map_or("unknown", |(_, description)| description)
}

fn format_temperature(celsius: &Value) -> String {
    celsius.as_f64().map_or("unknown".into(), |celsius| format!("{celsius} °C ({:.0} °F)", celsius * 1.8 + 32.0))
}

fn build_forecast_document(location_name: &str, forecast: &Value) -> Document {
    let mut document = Document::default();
    document.metadata.title = Some(format!("Weather in {location_name}"));
    document.metadata.author = Some("Open-Meteo.com (CC BY 4.0)".into());

    let current = &forecast["current"];
    let current_weather = format!(
        "The weather now in {location_name} ({} local time) is {}, with a temperature of {} and wind of {} km/h.",
        get_string_field(current, "time").replace('T', " "),
        describe_condition(&current["weather_code"]),
        format_temperature(&current["temperature_2m"]),
        current["wind_speed_10m"],
    );
    document.push_part(PartKind::Paragraph, &normalize_whitespace(&current_weather));

    let daily = &forecast["daily"];
    document.push_row(PartKind::TableHeader, &["Forecast for", "Sky", "Low", "High", "Rain or snow"]);
    for (index, date) in daily["time"].as_array().into_iter().flatten().enumerate() {
        let cells = [
            date.as_str().and_then(|date| date.parse().ok()).map_or_default(format_date),
            describe_condition(&daily["weather_code"][index]).into(),
            format_temperature(&daily["temperature_2m_min"][index]),
            format_temperature(&daily["temperature_2m_max"][index]),
            format!("{} mm", daily["precipitation_sum"][index]),
        ];
        document.push_row(PartKind::TableRow, &cells);
    }
    document
}

#[cfg(test)]
mod tests {
    use footnote_domain::ErrorCode;
    use serde_json::json;

    use super::*;

    fn resolve_name(text: &str, populations: [u32; 2]) -> Result<String, ToolError> {
        let results = [
            json!({ "name": "Paris", "admin1": "Texas", "country_code": "US", "population": populations[0] }),
            json!({ "name": "Paris", "country": "France", "population": populations[1] }),
            json!({ "name": "Parisville", "population": 99_000_000 }),
        ];
        resolve_location(&LocationQuery::from_text(text), &results).map(|locations| format_full_name(locations[0]))
    }

    #[test]
    fn resolves_a_name_by_population_or_by_qualifier() {
        assert_eq!(resolve_name("paris", [100, 1000]).unwrap(), "Paris, France");
        assert_eq!(resolve_name("Paris, USA", [100, 1000]).unwrap(), "Paris, Texas");
    }

    #[test]
    fn rejects_an_ambiguous_or_unknown_name() {
        let error = resolve_name("Paris", [100, 999]).unwrap_err();
        assert_eq!(error.cause.to_string(), r#""Paris" could be "Paris, France", "Paris, Texas"."#);
        let error = resolve_location(&LocationQuery::from_text("Nowhere"), &[]).unwrap_err();
        assert_eq!(error.cause.get_code(), ErrorCode::NotFound);
    }

    #[test]
    fn maps_a_weather_code_to_the_nearest_lower_condition() {
        assert_eq!(
            [json!(0), json!(63), Value::Null].map(|code| describe_condition(&code)),
            ["clear", "rain", "unknown"]
        );
    }
}
