//! Mock model servers and a mock search engine that record which file markers they receive.
//!
//! Unless its question contains `quiet`, the model repeats every marker of its request in whatever it writes: queries,
//! answers, summaries and suggestions. So each path from one turn to another carries the markers.

use std::{collections::BTreeSet, sync::Arc};

use itertools::Itertools;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tiny_http::{Response, Server};

pub const FILE_COUNT: usize = 4;

pub fn format_text_marker(file_index: usize) -> String {
    format!("zqtext{file_index}x")
}

pub fn format_name_marker(file_index: usize) -> String {
    format!("zqname{file_index}x")
}

/// Returns the indexes of the files whose name or text marker occurs in `text`.
pub fn find_marked_files(text: &str) -> BTreeSet<usize> {
    let has_marker =
        |index: &usize| text.contains(&format_text_marker(*index)) || text.contains(&format_name_marker(*index));
    (0..FILE_COUNT).filter(has_marker).collect()
}

#[derive(Default)]
pub struct Traffic {
    /// Pairs of a file index and the host that received its marker.
    pub deliveries: BTreeSet<(usize, String)>,
    /// The files whose markers a model wrote.
    pub echoed_files: BTreeSet<usize>,
    pub summary_count: usize,
}

/// Serves `host` until the process exits.
pub fn start_server(host: String, traffic: Arc<Mutex<Traffic>>) {
    let server = Server::http(&host).unwrap();
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let mut body = String::new();
            request.as_reader().read_to_string(&mut body).unwrap();
            let marked_files = find_marked_files(&format!("{} {body}", request.url()));
            traffic.lock().deliveries.extend(marked_files.iter().map(|index| (*index, host.clone())));

            let response_body = if request.url().ends_with("/chat/completions") {
                let chunk =
                    build_model_chunk(&serde_json::from_str(&body).unwrap(), &marked_files, &mut traffic.lock());
                format!("data: {chunk}\n\ndata: [DONE]\n\n")
            } else {
                json!({ "results": [], "data": [] }).to_string()
            };
            let header = "Connection: close".parse::<tiny_http::Header>().unwrap();
            request.respond(Response::from_string(response_body).with_header(header)).ok();
        }
    });
}

/// A question starts with `Do` and the name of the tool to call, if any.
fn build_model_chunk(body: &Value, marked_files: &BTreeSet<usize>, traffic: &mut Traffic) -> Value {
    let messages = body["messages"].as_array().unwrap();
    let mut texts = messages.iter().filter_map(|message| message["content"].as_str());
    let question = texts.rfind(|text| text.starts_with("Do ")).unwrap_or_default();
    let has_tools = body["tools"].is_array();
    let is_summary = !has_tools && messages.last().unwrap()["content"].to_string().contains("Assistant:");
    traffic.summary_count += usize::from(is_summary);

    let mut markers = String::new();
    if !question.contains("quiet") {
        traffic.echoed_files.extend(marked_files);
        markers = marked_files.iter().map(|index| format_text_marker(*index)).join(" ");
    }
    let has_tool_result = messages.iter().any(|message| message["role"] == "tool");
    let tool_name = question.split(' ').nth(1).filter(|name| *name != "nothing" && has_tools && !has_tool_result);
    let choice = match tool_name {
        Some(name) => {
            let query = if name == "recall" { "harbour ledger code".into() } else { format!("ledger {markers}") };
            let function = json!({ "name": name, "arguments": json!({ "query": query, "path": "." }).to_string() });
            json!({ "delta": { "tool_calls": [{ "index": 0, "id": "call", "function": function }] }, "finish_reason": "tool_calls" })
        }
        None => {
            let content = format!("Noted {markers}.\nNEXT: Do web_search about {markers} now");
            json!({ "delta": { "content": content }, "finish_reason": "stop" })
        }
    };
    json!({ "choices": [choice] })
}
