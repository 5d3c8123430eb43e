//! Keeps a copy of the command's output while passing it on.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// A daemon that the command left behind can hold the pipes open for ever.
const PATIENCE: Duration = Duration::from_secs(1);

/// Gets a message for each piece that is copied, and is disconnected when both streams have ended.
pub struct Tee(Receiver<()>);

impl Tee {
    pub fn start(command: &mut Command, folder: &Path, most_bytes: u64) -> io::Result<Self> {
        let (copied, receiver) = channel();
        let pipe = |name: &str, mut onward: Box<dyn Write + Send>| {
            let ((mut reader, writer), mut copy, copied) =
                (io::pipe()?, File::create(folder.join(name))?, copied.clone());
            std::thread::spawn(move || {
                let (mut buffer, mut room) = ([0; 1 << 16], most_bytes as usize);
                while let Ok(count @ 1..) = reader.read(&mut buffer) {
                    // A full disk must not stop the program, but a closed pipe reaches it as it would without us.
                    let _ = (copy.write_all(&buffer[..count.min(room)]), copied.send(()));
                    room = room.saturating_sub(count);
                    if onward.write_all(&buffer[..count]).and_then(|()| onward.flush()).is_err() {
                        break;
                    }
                }
            });
            Ok::<_, io::Error>(writer)
        };
        command
            .stdout(pipe("stdout.txt", Box::new(io::stdout()))?)
            .stderr(pipe("stderr.txt", Box::new(io::stderr()))?);
        Ok(Self(receiver))
    }

    /// Waits for what is still in the pipes, which is a few pieces at most.
    pub fn finish(self) {
        self.0.try_iter().for_each(drop);
        let _: Result<(), RecvTimeoutError> = (0..8).try_for_each(|_| self.0.recv_timeout(PATIENCE));
    }
}
