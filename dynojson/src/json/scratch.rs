//! A thread-local buffer that is reused for temporary text.

use std::cell::Cell;

use super::writer::Writer;

/// Calls `write` with a writer on an empty buffer, then calls `callback` with the committed text.
///
/// The buffer is reused by the thread's next call, so a result is allocated once, at its exact size.
#[inline]
pub fn with_scratch<R, E>(
    write: impl for<'a> FnOnce(Writer<'a>) -> Result<(), E>,
    callback: impl FnOnce(&str) -> Result<R, E>,
) -> Result<R, E> {
    with_empty_buffer(|buffer| {
        write(Writer::new(buffer))?;
        // SAFETY: `buffer` was empty, and a `Writer` commits only valid UTF-8.
        callback(unsafe { str::from_utf8_unchecked(buffer) })
    })
}

#[inline(always)]
pub(super) fn with_empty_buffer<R>(callback: impl FnOnce(&mut Vec<u8>) -> R) -> R {
    /// A larger buffer is freed. This exceeds the text length of nearly every item.
    const MAX_RETAINED_BYTES: usize = 2 << 20;
    thread_local!(static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

    // Moving the buffer out makes nested calls safe. `try_with` fails during thread shutdown.
    let mut buffer = SCRATCH.try_with(Cell::take).unwrap_or_default();
    buffer.clear();
    let result = callback(&mut buffer);
    if buffer.capacity() <= MAX_RETAINED_BYTES {
        let _ = SCRATCH.try_with(|scratch| scratch.set(buffer));
    }
    result
}
