//! What ended a wait, and how stacks of threads that wait for each other are chained.

use super::Time;

#[derive(Debug, Clone, Copy)]
pub struct Wait {
    pub thread: u32,
    pub start: Time,
    pub end: Time,
    pub ending: Ending,
    /// The thread that the ending names, and when it signalled.
    pub waker: Option<(u32, Time)>,
    /// How many threads the waiter had woken since its last wait, and how often it had written to a socket or woken a selector.
    pub sent: Option<[u8; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Thread,
    /// A thread of the same process wrote to the socket's other end.
    Socket,
    /// Not an end, but a stretch in which the waker held the lock or initialised the class.
    Holder,
    Network,
    Timeout,
    Unknown,
}

/// What ended a process.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Exit {
    /// By calling `exit`.
    Thread(u32),
    /// `main` returned, and no thread but daemons was left.
    LastThread,
    Signal,
}

/// In a chained stack, a frame of this name stands between a waiting thread's frames and those of the thread that it waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Link {
    Result,
    /// A result of work that the waiter has just handed over, again and again.
    Request,
    Queue,
    Lock,
    Pool,
    Peer,
    Initialiser,
    /// The last frame of a thread that was woken, and does not run yet.
    Waking,
}

const LINKS: [(Link, &str); 8] = [
    (Link::Result, "<waits for a thread>"),
    (Link::Request, "<waits for an answer>"),
    (Link::Queue, "<waits for a queue>"),
    (Link::Lock, "<waits for a lock>"),
    (Link::Pool, "<waits for a pool>"),
    (Link::Peer, "<waits for a socket>"),
    (Link::Initialiser, "<waits for a class>"),
    (Link::Waking, "<waits to be scheduled>"),
];

impl Link {
    pub fn name(self) -> &'static str {
        LINKS[self as usize].1
    }

    pub fn named(name: &str) -> Option<Self> {
        LINKS.iter().filter(|_| name.starts_with('<')).find(|(_, own)| *own == name).map(|&(link, _)| link)
    }
}
