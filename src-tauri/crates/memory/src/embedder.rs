//! Computes sentence embeddings locally with all-MiniLM-L6-v2.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, Sender},
};

use footnote_domain::ModelFile;
use rten::Model;
use rten_tensor::{NdTensor, prelude::*};
use rten_text::{Tokenizer, tokenizer::EncodeOptions};

const MAX_INPUT_TOKENS: usize = 128;
const MAX_INPUT_CHARS: usize = 1000;
/// The Euclidean norm of an embedding, chosen so that each component fits in an `i8`.
const EMBEDDING_NORM: f32 = 127.0;

const TOKENIZER_FILE: ModelFile = ModelFile {
    url_path: "/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/tokenizer.json",
    file_name: "tokenizer.json",
    size_bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};
const WEIGHTS_FILE: ModelFile = ModelFile {
    url_path: "/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/onnx/model_quantized.onnx",
    file_name: "model.onnx",
    size_bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};
pub const MODEL_FILES: [ModelFile; 2] = [TOKENIZER_FILE, WEIGHTS_FILE];

pub struct Embedder {
    model: Model,
    /// A `Tokenizer` cannot be shared between threads, so it runs on a dedicated thread that receives these requests.
    tokenizer_sender: Sender<TokenizeRequest>,
}

struct TokenizeRequest {
    text: String,
    /// Dropped without a response if tokenization fails.
    response_sender: Sender<Vec<i32>>,
}

impl Embedder {
    /// Loads `MODEL_FILES` from `directory`. Returns `None` if the weights cannot be loaded.
    pub fn from_directory(directory: &Path) -> Option<Self> {
        let model = Model::load_file(directory.join(WEIGHTS_FILE.file_name)).ok()?;
        let (tokenizer_sender, request_receiver) = mpsc::channel();
        let tokenizer_path = directory.join(TOKENIZER_FILE.file_name);
        std::thread::spawn(move || run_tokenizer(tokenizer_path, request_receiver));
        Some(Self { model, tokenizer_sender })
    }

    /// Returns the mean-pooled embedding of the start of `text`, scaled to `EMBEDDING_NORM`. Returns `None` if
    /// tokenization or inference fails.
    pub fn embed_text(&self, text: &str) -> Option<Vec<i8>> {
        let hidden_states = self.run_model(self.tokenize_text(text)?)?;
        // The axes are batch, token and dimension. Normalization makes it unnecessary to divide by the token count.
        let sums: Vec<f32> =
            (0..hidden_states.size(2)).map(|dimension| hidden_states.slice((0, .., dimension)).iter().sum()).collect();
        let norm = sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt();
        Some(sums.iter().map(|sum| (sum / norm * EMBEDDING_NORM).round() as i8).collect())
    }

    fn tokenize_text(&self, text: &str) -> Option<Vec<i32>> {
        let (response_sender, response_receiver) = mpsc::channel();
        let text = text.chars().take(MAX_INPUT_CHARS).collect();
        self.tokenizer_sender.send(TokenizeRequest { text, response_sender }).ok()?;
        response_receiver.recv().ok()
    }

    fn run_model(&self, token_ids: Vec<i32>) -> Option<NdTensor<f32, 3>> {
        let shape = [1, token_ids.len()];
        let named_inputs = [
            ("input_ids", NdTensor::from_data(shape, token_ids)),
            ("attention_mask", NdTensor::full(shape, 1)),
            ("token_type_ids", NdTensor::zeros(shape)),
        ];
        let inputs = named_inputs
            .into_iter()
            .map(|(name, tensor)| Some((self.model.find_node(name)?, tensor.into())))
            .collect::<Option<_>>()?;
        let [hidden_states] = self.model.run_n(inputs, [self.model.output_ids()[0]], None).ok()?;
        hidden_states.try_into().ok()
    }
}

/// Serves `requests` until the `Embedder` is dropped. Returns immediately if the file at `path` cannot be loaded, which
/// makes every request fail.
fn run_tokenizer(path: PathBuf, requests: Receiver<TokenizeRequest>) {
    let Ok(tokenizer) = Tokenizer::from_file(path) else { return };
    for request in requests {
        let options = EncodeOptions { max_chunk_len: Some(MAX_INPUT_TOKENS), overlap: 0 };
        if let Ok(encoding) = tokenizer.encode(request.text.as_str(), Some(options)) {
            let _ =
                request.response_sender.send(encoding.token_ids().iter().map(|token_id| *token_id as i32).collect());
        }
    }
}

/// Returns the cosine similarity of two results of [`Embedder::embed_text`].
pub(crate) fn compute_cosine_similarity(left: &[i8], right: &[i8]) -> f32 {
    let dot_product: i32 = left.iter().zip(right).map(|(left, right)| i32::from(*left) * i32::from(*right)).sum();
    dot_product as f32 / EMBEDDING_NORM.powi(2)
}
