//! How a parent and its child talk: each message is its length, as four bytes with the lowest first, and its bytes.

use std::io::{self, Read, Write};

use anyhow::Result;

use crate::platform;

pub(crate) fn write(pipe: &mut impl Write, message: &[u8]) -> io::Result<()> {
    let length = u32::try_from(message.len()).map_err(io::Error::other)?;
    pipe.write_all(&[&length.to_le_bytes(), message].concat())
}

/// The message that `bytes` start with, once they hold all of it.
pub(crate) fn whole(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.get(..u32::from_le_bytes(*length) as usize)
}

/// The child's side: answers each message on standard input, until there are no more.
pub fn serve(mut answer: impl FnMut(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
    let (mut requests, mut replies) = (io::stdin().lock(), platform::take_stdout()?);
    let mut length = [0; 4];
    while requests.read_exact(&mut length).is_ok() {
        let mut request = vec![0; u32::from_le_bytes(length) as usize];
        requests.read_exact(&mut request)?;
        write(&mut replies, &answer(&request)?)?;
    }
    Ok(())
}
