//! Replacements for the parts of the standard library that a `const fn` cannot call.

/// A `for` loop over a slice.
macro_rules! const_for {
    ($element:ident in $slice:expr => $body:expr) => {{
        let mut remaining: &[_] = $slice;
        while let [$element, tail @ ..] = remaining {
            remaining = tail;
            $body;
        }
    }};
}

pub(crate) use const_for;

pub(super) const fn const_min(left: usize, right: usize) -> usize {
    if left < right { left } else { right }
}

pub(super) const fn const_max(left: usize, right: usize) -> usize {
    if left > right { left } else { right }
}

pub(crate) const fn const_str_eq(left: &str, right: &str) -> bool {
    let left = left.as_bytes();
    let right = right.as_bytes();
    let mut index = 0;
    while index < left.len() && index < right.len() && left[index] == right[index] {
        index += 1;
    }
    index == left.len() && index == right.len()
}

const MESSAGE_CAPACITY: usize = 512;

/// The message of a compile error, built without `format!`. An empty message means that a check passed.
#[derive(Debug)]
pub struct ConstMessage {
    bytes: [u8; MESSAGE_CAPACITY],
    len: usize,
}

impl ConstMessage {
    pub const EMPTY: ConstMessage = ConstMessage { bytes: [0; MESSAGE_CAPACITY], len: 0 };

    pub const fn concat(parts: &[&str]) -> ConstMessage {
        let mut message = ConstMessage::EMPTY;
        const_for!(part in parts => message = message.append_str(part));
        message
    }

    /// Appends `text`, or nothing if it exceeds the remaining capacity.
    pub const fn append_str(mut self, text: &str) -> ConstMessage {
        if self.len + text.len() <= MESSAGE_CAPACITY {
            const_for!(byte in text.as_bytes() => {
                self.bytes[self.len] = *byte;
                self.len += 1;
            });
        }
        self
    }

    /// Appends `number` in decimal.
    pub const fn append_number(self, number: usize) -> ConstMessage {
        let message = if number >= 10 { self.append_number(number / 10) } else { self };
        let (_, digits) = "0123456789".split_at(number % 10);
        let (last_digit, _) = digits.split_at(1);
        message.append_str(last_digit)
    }

    /// Returns the message, or `None` if the check passed.
    pub const fn as_error_message(&self) -> Option<&str> {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}
