//! The process-wide limit on concurrent child processes. Waiters are served in order of arrival.

use std::{
    pin::pin,
    sync::{Arc, LazyLock},
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread},
    time::Duration,
};

use tokio::sync::{Semaphore, SemaphorePermit};

/// Keeps one long job from blocking all others on a single core.
const MIN_POOL_SIZE: usize = 2;
const CANCELLATION_POLL_INTERVAL: Duration = Duration::from_millis(50);

static SEMAPHORE: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(get_pool_size()));
/// One permit beyond the pool, for [`acquire_interactive_permit`].
static INTERACTIVE_SEMAPHORE: Semaphore = Semaphore::const_new(1);

/// The right to run one child process, released on drop.
pub struct ProcessPermit {
    _permit: SemaphorePermit<'static>,
}

/// The maximum number of concurrent child processes: the number of cores, and at least [`MIN_POOL_SIZE`].
pub fn get_pool_size() -> usize {
    thread::available_parallelism().map_or(0, usize::from).max(MIN_POOL_SIZE)
}

/// Waits for a permit. Dropping the future cancels the wait.
pub async fn acquire_permit() -> ProcessPermit {
    ProcessPermit { _permit: SEMAPHORE.acquire().await.expect("SEMAPHORE is never closed") }
}

/// For short work that the user is waiting for, which must not queue behind the parsing of a library. If the pool is
/// exhausted, blocks the thread until it gets the one additional permit.
pub fn acquire_interactive_permit() -> ProcessPermit {
    let permit = SEMAPHORE.try_acquire().ok().or_else(|| block_on(INTERACTIVE_SEMAPHORE.acquire(), || false)?.ok());
    ProcessPermit { _permit: permit.expect("INTERACTIVE_SEMAPHORE is never closed") }
}

/// Blocks the thread until it gets a permit. While it waits it calls `is_cancelled` periodically, and returns `None`
/// once that is true.
pub fn acquire_permit_blocking(is_cancelled: impl Fn() -> bool) -> Option<ProcessPermit> {
    block_on(acquire_permit(), is_cancelled)
}

fn block_on<Permit>(acquisition: impl Future<Output = Permit>, is_cancelled: impl Fn() -> bool) -> Option<Permit> {
    // One future is polled throughout, so that this thread keeps its position in the queue.
    let mut acquisition = pin!(acquisition);
    let waker = Waker::from(Arc::new(ThreadWaker(thread::current())));
    loop {
        if let Poll::Ready(permit) = acquisition.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Some(permit);
        }
        thread::park_timeout(CANCELLATION_POLL_INTERVAL);
        if is_cancelled() {
            return None;
        }
    }
}

struct ThreadWaker(Thread);

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
