//! What the program's file descriptors are connected to. Nothing here reads from one or closes it.

use std::mem::ManuallyDrop;
use std::net::{SocketAddr, TcpStream};
use std::os::fd::FromRawFd;

/// A TCP socket's own address, and its peer's.
pub fn ends_of(descriptor: i32) -> Option<[SocketAddr; 2]> {
    // SAFETY: it is never dropped, and both calls only ask. For a descriptor that is closed or no socket, they fail.
    let socket =
        (descriptor >= 0).then(|| ManuallyDrop::new(unsafe { TcpStream::from_raw_fd(descriptor) }))?;
    let plain = |address: SocketAddr| SocketAddr::new(address.ip().to_canonical(), address.port());
    Some([plain(socket.local_addr().ok()?), plain(socket.peer_addr().ok()?)])
}
