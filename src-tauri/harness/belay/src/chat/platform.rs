//! What a terminal client needs of the system.

use std::io;

/// Resolves when the process is asked to end, or its terminal is closed. It is listening as soon as this returns.
#[cfg(unix)]
pub fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};
    // Listening would undo `nohup`, which leaves neither output on the terminal.
    let hangup = (io::stdout().is_terminal() || io::stderr().is_terminal()).then(SignalKind::hangup);
    let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
    let mut signals = kinds.map(signal).collect::<io::Result<Vec<_>>>()?;
    Ok(async move {
        futures::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    })
}

#[cfg(windows)]
pub fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut close) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
        }
    })
}

/// Never waits, and takes nothing: the input may be meant for the script that called.
#[cfg(unix)]
pub fn has_unread_input() -> bool {
    !io::IsTerminal::is_terminal(&io::stdin()) && rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0)
}

/// The standard library cannot look into a pipe here without taking from it.
#[cfg(windows)]
pub fn has_unread_input() -> bool {
    false
}
