//! The client's messages. Reading them on another thread shows which edits are out of date already.

use std::io::{self, StdinLock};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::transport::{Incoming, Messages};

pub enum Inbox {
    Threaded(Receiver<Incoming>),
    /// No thread could be started.
    Direct(Messages<StdinLock<'static>>),
}

pub enum Next {
    Message(Incoming),
    Nothing,
    Closed,
}

impl Inbox {
    pub fn open() -> Self {
        let (sender, receiver) = mpsc::channel();
        let forward =
            move || Messages::new(io::stdin().lock()).try_for_each(|it| sender.send(it).ok());

        match thread::Builder::new().spawn(forward) {
            Ok(_) => Self::Threaded(receiver),
            Err(_) => Self::Direct(Messages::new(io::stdin().lock())),
        }
    }

    /// Without a thread, any patience at all means waiting until a message comes.
    pub fn next(&mut self, patience: Duration) -> Next {
        match self {
            Self::Threaded(receiver) => match receiver.recv_timeout(patience) {
                Ok(message) => Next::Message(message),
                Err(RecvTimeoutError::Timeout) => Next::Nothing,
                Err(RecvTimeoutError::Disconnected) => Next::Closed,
            },
            Self::Direct(_) if patience.is_zero() => Next::Nothing,
            Self::Direct(messages) => messages.next().map_or(Next::Closed, Next::Message),
        }
    }
}
