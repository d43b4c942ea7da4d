//! The successor and the predecessor of a string in sort key order.
//!
//! A key condition has one inclusive range, so an exclusive bound is replaced by the adjacent key. That
//! key exists because sort keys have a maximum length.

use crate::value::limits::SORT_KEY_BYTES;

/// Returns the largest sort key that starts with `prefix`.
pub fn compute_prefix_upper_bound(mut prefix: String) -> String {
    // The largest characters of four, three, two and one UTF-8 bytes.
    for max_character in [char::MAX, '\u{FFFF}', '\u{7FF}', '\u{7F}'] {
        let remaining_bytes = SORT_KEY_BYTES.saturating_sub(prefix.len());
        prefix.extend(std::iter::repeat_n(max_character, remaining_bytes / max_character.len_utf8()));
    }
    prefix
}

/// Returns the smallest sort key that is greater than `key`.
pub fn compute_successor(mut key: String) -> String {
    if key.len() < SORT_KEY_BYTES {
        key.push('\0');
        return key;
    }
    while let Some(last) = key.pop() {
        if let Some(incremented) = (last..=char::MAX).nth(1)
            && key.len() + incremented.len_utf8() <= SORT_KEY_BYTES
        {
            key.push(incremented);
            break;
        }
    }
    key
}

/// Returns the largest sort key that is less than `key`.
pub fn compute_predecessor(mut key: String) -> String {
    match key.pop().and_then(|last| ('\0'..last).next_back()) {
        Some(decremented) => compute_prefix_upper_bound(format!("{key}{decremented}")),
        None => key,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefix_upper_bound_has_maximum_length() {
        for (prefix, last_character) in
            [("abcd", char::MAX), ("a", '\u{FFFF}'), ("ab", '\u{7FF}'), ("abc", '\u{7F}')]
        {
            let bound = compute_prefix_upper_bound(prefix.into());
            assert_eq!((bound.len(), bound.chars().last()), (1024, Some(last_character)));
        }
    }

    #[test]
    fn successor_and_predecessor_are_inverses() {
        assert_eq!(compute_successor(compute_prefix_upper_bound("A#".into())), "A$");
        assert_eq!(compute_successor(compute_prefix_upper_bound("\u{D7FF}".into())), "\u{E000}");
        for key in ["A#7", "A#\0", "é", "\u{E000}"] {
            assert!(compute_predecessor(key.into()).as_str() < key);
            assert_eq!(compute_successor(compute_predecessor(key.into())), key);
            assert_eq!(compute_predecessor(compute_successor(key.into())), key);
        }
    }
}
