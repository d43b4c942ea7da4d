//! The rule by which dynojson shortens attribute names, shared by the library and its derive.
//!
//! The rule is a stored format: items in users' tables depend on every detail of it.

/// Returns the name that `#[dyno(shorten)]` stores instead of `name`.
///
/// A name of up to four bytes is unchanged. Any other name becomes four ASCII characters:
///
/// 1. The name is split into lower-case words: at anything but an ASCII letter or digit, and
///    before an upper-case letter that follows a lower-case letter or a digit.
/// 2. The first two characters are the initials of the first and last words, or the first two of
///    a single word. They are padded with `x` if there are fewer than two.
/// 3. The last two encode `h`, the 32-bit FNV-1a hash of the words joined by `_`: the digit
///    `h % 10`, and then `h / 10 % 36` in base 36. A name that is not ASCII is hashed unsplit.
///
/// So `shippingAddress` and `shipping_address` both become `sa21`, regardless of the other fields.
/// The digit prevents a short name from being an English word or a DynamoDB reserved word.
pub fn shorten(name: &str) -> String {
    if name.len() <= 4 {
        return name.to_owned();
    }
    let words = split_words(name);
    let letters = match words.as_slice() {
        [] => String::new(),
        [word] => word.chars().take(2).collect(),
        [first, .., last] => first.chars().take(1).chain(last.chars().take(1)).collect(),
    };
    let hash_input = if name.is_ascii() { &words.join("_") } else { name };
    let hash = compute_fnv1a(hash_input);
    let base36_digit = char::from(b"0123456789abcdefghijklmnopqrstuvwxyz"[(hash / 10 % 36) as usize]);
    format!("{letters:x<2}{}{base36_digit}", hash % 10)
}

fn compute_fnv1a(text: &str) -> u32 {
    const OFFSET_BASIS: u32 = 0x811C_9DC5;
    const PRIME: u32 = 0x0100_0193;
    text.bytes().fold(OFFSET_BASIS, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(PRIME))
}

/// Splits `name` into lower-case ASCII words, as step 1 of [`shorten`] describes.
fn split_words(name: &str) -> Vec<String> {
    let mut separated = String::new();
    let mut previous = ' ';
    for character in name.chars() {
        if character.is_ascii_uppercase() && (previous.is_ascii_lowercase() || previous.is_ascii_digit()) {
            separated.push(' ');
        }
        separated.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        previous = character;
    }
    separated.split_whitespace().map(str::to_owned).collect()
}
