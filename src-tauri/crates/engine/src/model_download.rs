//! Downloads the files of any model that runs on this computer. A file is streamed to `NAME.part`, where an interrupted
//! download resumes, and gets its name only after its SHA-256 digest has matched.

use std::{
    fs::{File, TryLockError},
    io::{self, Read, Seek, Write},
    path::Path,
    time::Duration,
};

use footnote_domain::{AppError, EngineError, ModelFile};
use footnote_platform::{remove_file, rename_path};
use footnote_web::{HttpClient, PageError};
use sha2::{Digest, Sha256};
use url::Url;

use crate::{
    Result,
    blocking::run_blocking,
    files::{build_write_error, create_private_directory},
};

/// The progress is reported in this many steps, whatever the size.
const PROGRESS_STEP_COUNT: u64 = 200;
/// The waits after consecutive responses that say that the hub is busy.
const RETRY_DELAYS: [Duration; 3] = [Duration::from_millis(500), Duration::from_secs(4), Duration::from_secs(20)];
const HASH_BUFFER_BYTES: usize = 1 << 20;

pub struct ModelDownloader<'a> {
    pub http_client: &'a HttpClient,
    pub hub_url: &'a Url,
}

impl ModelDownloader<'_> {
    /// Downloads those of `files` that `directory` lacks, in order. `on_progress` receives the fraction that is on the
    /// disk, from 0 to 1. Dropping the future stops the download and keeps what has arrived.
    pub async fn download_files(
        &self,
        files: &[ModelFile],
        directory: &Path,
        mut on_progress: impl FnMut(f32) + Send,
    ) -> Result<()> {
        create_private_directory(directory)?;
        let total_bytes = files.iter().map(|file| file.size_bytes).sum::<u64>().max(1);
        let mut completed_bytes = 0;
        let mut reported_step = None;
        for file in files {
            let mut report_bytes = |file_bytes: u64| {
                let step = (completed_bytes + file_bytes) * PROGRESS_STEP_COUNT / total_bytes;
                if reported_step.replace(step) != Some(step) {
                    on_progress(step as f32 / PROGRESS_STEP_COUNT as f32);
                }
            };
            if !directory.join(file.file_name).exists() {
                self.download_file(file, directory, &mut report_bytes).await?;
            }
            report_bytes(file.size_bytes);
            completed_bytes += file.size_bytes;
        }
        Ok(())
    }

    async fn download_file(
        &self,
        file: &ModelFile,
        directory: &Path,
        report_bytes: &mut (dyn FnMut(u64) + Send),
    ) -> Result<()> {
        let path = directory.join(file.file_name);
        let partial_path = path.with_added_extension("part");
        let to_write_error = |error| build_write_error(&partial_path, &error);
        let mut partial_file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&partial_path)
            .map_err(to_write_error)?;
        // The window and the command line can run at the same time. Some file systems have no locks.
        if let Err(TryLockError::WouldBlock) = partial_file.try_lock() {
            return Err(EngineError::DownloadInProgress { file_name: file.file_name.into() }.into());
        }
        let mut url = self.hub_url.clone();
        url.set_path(&format!("{}{}", self.hub_url.path().trim_end_matches('/'), file.url_path));
        let mut retry_delays = RETRY_DELAYS.into_iter();
        let mut length = partial_file.metadata().map_err(to_write_error)?.len();
        while length < file.size_bytes {
            let result = self.append_response(&url, &mut partial_file, file.size_bytes, report_bytes).await;
            let previous_length =
                std::mem::replace(&mut length, partial_file.metadata().map_err(to_write_error)?.len());
            match result {
                Ok(()) => break,
                // A broken connection is resumed for as long as each attempt makes progress.
                Err(TransferError::Network(_)) if length > previous_length => retry_delays = RETRY_DELAYS.into_iter(),
                Err(TransferError::Network(PageError::HttpStatus { status: 429 | 500.. }))
                    if let Some(delay) = retry_delays.next() =>
                {
                    tokio::time::sleep(delay).await;
                }
                Err(TransferError::Network(cause)) => {
                    if length == 0 {
                        remove_file(&partial_path).map_err(to_write_error)?;
                    }
                    return Err(EngineError::DownloadFailed { cause }.into());
                }
                Err(TransferError::Disk(error)) => return Err(to_write_error(error)),
            }
        }

        let expected_digest = file.sha256;
        run_blocking(move || {
            let to_write_error = |error| build_write_error(&partial_path, &error);
            if compute_sha256_hex(&mut partial_file).map_err(to_write_error)? != expected_digest {
                remove_file(&partial_path).map_err(to_write_error)?;
                return Err(AppError::from(EngineError::DownloadChecksumMismatch));
            }
            partial_file.sync_all().and_then(|()| rename_path(&partial_path, path)).map_err(to_write_error)
        })
        .await
    }

    /// Requests the rest of `partial_file` and writes it, until the response ends or exceeds `size_bytes`.
    async fn append_response(
        &self,
        url: &Url,
        partial_file: &mut File,
        size_bytes: u64,
        report_bytes: &mut (dyn FnMut(u64) + Send),
    ) -> std::result::Result<(), TransferError> {
        let mut download = self.http_client.start_download(url, partial_file.metadata()?.len()).await?;
        partial_file.set_len(download.start_offset)?;
        let mut length = partial_file.seek(io::SeekFrom::End(0))?;
        while length <= size_bytes {
            report_bytes(length);
            let Some(chunk) = download.read_chunk().await? else { break };
            partial_file.write_all(chunk.as_ref())?;
            length += chunk.as_ref().len() as u64;
        }
        Ok(())
    }
}

enum TransferError {
    Network(PageError),
    Disk(io::Error),
}

impl From<PageError> for TransferError {
    fn from(error: PageError) -> Self {
        Self::Network(error)
    }
}

impl From<io::Error> for TransferError {
    fn from(error: io::Error) -> Self {
        Self::Disk(error)
    }
}

fn compute_sha256_hex(file: &mut File) -> io::Result<String> {
    file.rewind()?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; HASH_BUFFER_BYTES];
    while let length @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests {
    use std::{
        fs,
        io::{BufRead, BufReader},
        net::TcpListener,
        thread,
    };

    use footnote_web::HostList;

    use super::*;

    /// The content is "abc".
    const FILE: ModelFile = ModelFile {
        url_path: "/model",
        file_name: "model.onnx",
        size_bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    };

    /// Serves each of `responses`, a status, a `Content-Length` and a body, on its own connection. Returns the result
    /// of the download, its progress, and the `Range` header of each request.
    async fn run_download(
        directory: &Path,
        responses: &'static [(u16, usize, &str)],
    ) -> (Result<()>, Vec<f32>, Vec<Option<String>>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let server = thread::spawn(move || {
            let serve_response = |(status, length, body)| {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(io::Result::unwrap).take_while(|line| !line.is_empty());
                let range = lines.filter_map(|line| line.strip_prefix("range: ").map(String::from)).last();
                let headers = format!("content-length: {length}\r\nlocation: /moved\r\nconnection: close");
                stream.write_all(format!("HTTP/1.1 {status} -\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
                range
            };
            responses.iter().copied().map(serve_response).collect()
        });
        let http_client = HttpClient::new(Some(HostList::parse(&host)), HostList::default());
        let hub_url = format!("http://{host}").parse().unwrap();
        let mut progress = Vec::new();
        let downloader = ModelDownloader { http_client: &http_client, hub_url: &hub_url };
        let result = downloader.download_files(&[FILE], directory, |fraction| progress.push(fraction)).await;
        (result, progress, server.join().unwrap())
    }

    fn list_files(directory: &Path) -> Vec<(String, String)> {
        let entries = fs::read_dir(directory).unwrap().map(io::Result::unwrap);
        entries
            .map(|entry| (entry.file_name().display().to_string(), fs::read_to_string(entry.path()).unwrap()))
            .collect()
    }

    #[tokio::test]
    async fn resumes_after_a_broken_connection_and_in_the_next_run() {
        let directory = tempfile::tempdir().unwrap();
        let (result, _, ranges) = run_download(directory.path(), &[(200, 3, "a"), (206, 2, "b"), (404, 0, "")]).await;
        assert_eq!(result, Err(EngineError::DownloadFailed { cause: PageError::HttpStatus { status: 404 } }.into()));
        assert_eq!(ranges, [None, Some("bytes=1-".into()), Some("bytes=2-".into())]);
        assert_eq!(list_files(directory.path()), [("model.onnx.part".into(), "ab".into())]);

        let outcome = run_download(directory.path(), &[(302, 0, ""), (206, 1, "c")]).await;
        assert_eq!(outcome, (Ok(()), vec![0.665, 1.0], vec![Some("bytes=2-".into()); 2]));
        assert_eq!(list_files(directory.path()), [("model.onnx".into(), "abc".into())]);
        assert_eq!(run_download(directory.path(), &[]).await, (Ok(()), vec![1.0], vec![]));
    }

    #[tokio::test]
    async fn retries_a_busy_server_and_starts_again_if_it_ignores_the_range() {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join("model.onnx.part"), "ab").unwrap();
        assert_eq!(run_download(directory.path(), &[(429, 0, ""), (200, 3, "abc")]).await.0, Ok(()));
        assert_eq!(list_files(directory.path()), [("model.onnx".into(), "abc".into())]);
    }

    #[tokio::test]
    async fn keeps_nothing_of_a_file_with_another_digest() {
        let directory = tempfile::tempdir().unwrap();
        for responses in [&[(200, 3, "abd")], &[(200, 2, "ab")], &[(200, 4, "abcd")]] {
            let (result, ..) = run_download(directory.path(), responses).await;
            assert_eq!(result, Err(EngineError::DownloadChecksumMismatch.into()));
            assert_eq!(list_files(directory.path()), []);
        }
    }

    #[tokio::test]
    async fn leaves_no_empty_file_and_suggests_no_retry_after_a_permanent_failure() {
        let directory = tempfile::tempdir().unwrap();
        let (result, ..) = run_download(directory.path(), &[(403, 0, "")]).await;
        let expected = EngineError::DownloadFailed { cause: PageError::HttpStatus { status: 403 } };
        assert!(!expected.to_string().contains("again"));
        assert_eq!(result, Err(expected.into()));
        assert_eq!(list_files(directory.path()), []);
    }

    #[tokio::test]
    async fn refuses_a_second_download_of_one_file() {
        let directory = tempfile::tempdir().unwrap();
        let partial_file = File::create(directory.path().join("model.onnx.part")).unwrap();
        partial_file.lock().unwrap();
        let (result, ..) = run_download(directory.path(), &[]).await;
        assert_eq!(result, Err(EngineError::DownloadInProgress { file_name: FILE.file_name.into() }.into()));
    }
}
