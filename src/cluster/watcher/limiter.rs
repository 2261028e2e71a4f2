//! Lets watchers list a few at a time, so that hundreds of lists share a few connections.

use std::time::Duration;
use tokio::{sync::Semaphore, time::timeout};

const AT_ONCE: usize = 16;
/// A list that takes longer carries on, but makes room for the next.
const LONGEST_HOLD: Duration = Duration::from_millis(500);

pub struct Limiter(Semaphore);

impl Default for Limiter {
    fn default() -> Self {
        Limiter(Semaphore::new(AT_ONCE))
    }
}

impl Limiter {
    pub async fn run<T>(&self, list: impl Future<Output = T>) -> T {
        let permit = self.0.acquire().await;
        let mut list = std::pin::pin!(list);
        if let Ok(listed) = timeout(LONGEST_HOLD, &mut list).await {
            return listed;
        }
        drop(permit);
        list.await
    }
}
