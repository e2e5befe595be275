//! Stream decoding that all protocols share: splits a response body into JSON frames, passes them to the protocol's
//! [`StreamDecoder`], and reports a truncated stream as an error.

use std::{io, time::Duration};

use eventsource_stream::Eventsource;
use footnote_domain::{ModelError, Reply, ToolCall};
use footnote_web::{RequestError, RetryPolicy};
use futures_util::{Stream, StreamExt, TryStreamExt, stream, stream::BoxStream};
use serde_json::Value;
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
};

use crate::{TokenCounts, errors::classify_provider_error};

/// The size limit of one line of newline-delimited JSON.
const MAX_LINE_BYTES: usize = 8 << 20;
/// The final frame of a Chat Completions stream.
const END_FRAME: &str = "[DONE]";

#[derive(Debug, Clone, PartialEq)]
pub enum StreamEvent {
    Text(String),
    /// Emitted once the call's arguments are complete.
    ToolCall(ToolCall),
    /// The cumulative token counts of the model call.
    Usage(TokenCounts),
    Done(Reply),
}

/// Consumers must stop at the first `Done` or error. Any later items are meaningless.
pub type EventStream = BoxStream<'static, Result<StreamEvent, RequestError>>;

/// `None` is a frame that could not be read.
pub type FrameStream = BoxStream<'static, Option<String>>;

pub enum StreamError {
    Truncated,
    Malformed,
    /// The provider's error event.
    Provider(Value),
}

pub type DecodeResult = Result<Vec<StreamEvent>, StreamError>;

/// Assembles a [`Reply`] from the JSON events of one protocol.
pub trait StreamDecoder: Default + Send + 'static {
    fn decode_event(&mut self, event: Value) -> DecodeResult;

    /// Called at the end of the stream. The default is for protocols that emit `Done` from an explicit final event.
    fn finish_stream(&mut self) -> DecodeResult {
        Err(StreamError::Truncated)
    }

    /// Decodes a non-streaming response, because some gateways ignore `"stream": true`.
    fn decode_response(&mut self, response: Value) -> DecodeResult {
        let mut events = self.decode_event(response)?;
        events.extend(self.finish_stream()?);
        Ok(events)
    }
}

/// Yields the `data` field of each server-sent event in `body`.
pub fn parse_sse_frames<B: AsRef<[u8]> + Send, E: Send>(
    body: impl Stream<Item = Result<B, E>> + Send + 'static,
) -> FrameStream {
    body.eventsource().map(|event| event.ok().map(|event| event.data)).boxed()
}

pub fn split_line_frames(response: reqwest::Response) -> FrameStream {
    let reader = StreamReader::new(response.bytes_stream().map_err(io::Error::other));
    FramedRead::new(reader, LinesCodec::new_with_max_length(MAX_LINE_BYTES)).map(Result::ok).boxed()
}

/// Ends `source` when it yields nothing for `idle_timeout`. The decoder then reports a truncated stream.
pub fn add_idle_timeout<T: Send + 'static>(
    source: impl Stream<Item = T> + Send + 'static,
    idle_timeout: Duration,
) -> BoxStream<'static, T> {
    let receive_item = move |mut source: BoxStream<'static, T>| async move {
        let item = tokio::time::timeout(idle_timeout, source.next()).await.ok()??;
        Some((item, source))
    };
    stream::unfold(source.boxed(), receive_item).boxed()
}

/// Reads a non-streaming response. A body that fails, or yields nothing for `idle_timeout`, counts as truncated.
pub async fn read_json_body<B: AsRef<[u8]> + Send + 'static, E: Send + 'static>(
    body: impl Stream<Item = Result<B, E>> + Send + 'static,
    idle_timeout: Duration,
) -> Result<Value, StreamError> {
    let mut chunks = add_idle_timeout(body, idle_timeout);
    let mut bytes = Vec::new();
    while let Some(Ok(chunk)) = chunks.next().await {
        bytes.extend_from_slice(chunk.as_ref());
    }
    serde_json::from_slice(&bytes)
        .map_err(|error| if error.is_eof() { StreamError::Truncated } else { StreamError::Malformed })
}

pub fn decode_frames<D: StreamDecoder>(provider_name: &'static str, frames: FrameStream) -> EventStream {
    let mut decoder = D::default();
    frames
        // Guarantees a call to `finish_stream`, and so a final `Done` or error.
        .chain(stream::iter([Some(END_FRAME.into())]))
        .flat_map(move |frame| to_event_stream(provider_name, decode_frame(&mut decoder, frame)))
        .boxed()
}

fn decode_frame(decoder: &mut impl StreamDecoder, frame: Option<String>) -> DecodeResult {
    match frame.ok_or(StreamError::Truncated)?.trim() {
        "" => Ok(Vec::new()),
        END_FRAME => decoder.finish_stream(),
        json => decoder.decode_event(serde_json::from_str(json).map_err(|_| StreamError::Truncated)?),
    }
}

pub fn to_event_stream(provider_name: &str, result: DecodeResult) -> EventStream {
    let error = match result {
        Ok(events) => return stream::iter(events).map(Ok).boxed(),
        Err(StreamError::Provider(body)) => classify_provider_error(provider_name, None, &body),
        Err(StreamError::Malformed) => RequestError::new(ModelError::MalformedReply, RetryPolicy::Backoff),
        Err(StreamError::Truncated) => {
            RequestError::new(ModelError::TruncatedStream { provider: provider_name.into() }, RetryPolicy::Backoff)
        }
    };
    stream::iter([Err(error)]).boxed()
}

/// Decodes `events` up to the first `Done` or error.
#[cfg(test)]
pub fn decode_test_events<D: StreamDecoder>(events: &[Value]) -> Result<Reply, RequestError> {
    use futures_util::FutureExt;

    let frames: Vec<_> = events.iter().map(|event| Some(event.to_string())).collect();
    for event in decode_frames::<D>("A", stream::iter(frames).boxed()).collect::<Vec<_>>().now_or_never().unwrap() {
        if let StreamEvent::Done(reply) = event? {
            return Ok(reply);
        }
    }
    panic!("the stream ended without `Done` or an error");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn reports_a_stalled_json_body_as_truncated() {
        let read_then_stall = |chunks: [&'static str; 2]| {
            read_json_body(stream::iter(chunks).map(Ok::<_, ()>).chain(stream::pending()), Duration::from_millis(10))
        };
        assert!(matches!(read_then_stall(["[1,", "2"]).await, Err(StreamError::Truncated)));
        assert!(matches!(read_then_stall(["[1,", "2]"]).await, Ok(value) if value == serde_json::json!([1, 2])));
    }
}
