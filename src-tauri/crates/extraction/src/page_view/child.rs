//! Renders a page in a child process, with a timeout and the parser's memory limit.
//!
//! The request is the content of the file, a line break and a [`PageRequest`] as JSON. The child sends one [`Reply`].

use std::{panic, sync::mpsc, thread, time::Duration};

use footnote_domain::{Document, PageImage, Span};
use footnote_subprocess::{Subprocess, acquire_interactive_permit, exit_with_message, spawn_child};

use super::page_image::{PageRequest, build_page_image};
use crate::{
    ExtractError,
    subprocess::{PARSER_STACK_BYTES, wait_for_memory_limit},
};

const SUBCOMMAND: &str = "__render-page";
const RENDER_TIMEOUT: Duration = Duration::from_secs(20);
/// One thread rasterizes the page while the other locates the highlights.
const THREAD_COUNT: usize = 2;

type Reply = Result<PageImage, ExtractError>;

/// Renders page `page_number`, from 1, of `original`, the file that `document` was parsed from, and locates those of
/// `highlights` that are on it. The image's width can differ from `width_pixels`. Blocks until it is done.
pub fn render_page_image(
    original: Vec<u8>,
    document: &Document,
    page_number: u32,
    highlights: &[Span],
    width_pixels: u32,
) -> Result<PageImage, ExtractError> {
    let mut request = original;
    request.push(b'\n');
    serde_json::to_writer(&mut request, &PageRequest::new(document, page_number, highlights, width_pixels))
        .expect("a PageRequest must be serializable");
    let Subprocess { guard, mut request_writer, message_reader } =
        spawn_child(SUBCOMMAND, acquire_interactive_permit())
            .map_err(|error| ExtractError::SpawnFailed { cause: error.to_string() })?;
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(|| request_writer.send_request(&request));
        scope.spawn(move || message_reader.into_messages::<Reply>().next().map(|reply| sender.send(reply).is_ok()));
        // Dropping the guard kills the child, which unblocks both threads before the scope joins them.
        let _guard = guard;
        receiver.recv_timeout(RENDER_TIMEOUT).unwrap_or(Err(ExtractError::Damaged))
    })
}

/// Renders a page and exits if this process is the renderer's child process, and returns otherwise.
pub fn serve_renderer_if_child() {
    footnote_subprocess::serve_if_child(SUBCOMMAND, |request| {
        thread::spawn(|| exit_with_message(&Reply::Err(wait_for_memory_limit())));
        panic::catch_unwind(|| handle_request(request)).ok().flatten().unwrap_or(Err(ExtractError::Damaged))
    });
}

fn handle_request(mut body: Vec<u8>) -> Option<Reply> {
    let json = body.split_off(body.iter().rposition(|byte| *byte == b'\n')?);
    let request: PageRequest = serde_json::from_slice(&json).ok()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREAD_COUNT).stack_size(PARSER_STACK_BYTES).build().ok()?;
    Some(pool.install(|| build_page_image(body, &request)))
}
