//! Generates the code that identifies an attribute name in compact text.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// The longest name that fits in the library's window of text, with its quotes and its colon.
const MAX_NAME_BYTES: usize = 60;

/// Up to this many names are compared in sequence, without a jump on one byte.
const MAX_SEQUENTIAL_COUNT: usize = 2;

/// The bits of a byte that select a name. They are few, so that the compiler emits one jump and not a search.
const SELECTOR_MASK: u8 = 31;

/// A name as it appears in the text, and the attribute that it identifies.
pub struct NamePattern {
    text: Vec<u8>,
    attribute_index: usize,
}

impl NamePattern {
    /// Returns `None` if `name` is too long to match, or is written with an escape.
    pub fn new(name: &str, attribute_index: usize) -> Option<NamePattern> {
        (name.len() <= MAX_NAME_BYTES && !needs_escape(name))
            .then(|| NamePattern { text: format!("\"{name}\":").into_bytes(), attribute_index })
    }
}

/// Whether `name` is written with an escape in a JSON string.
pub fn needs_escape(name: &str) -> bool {
    name.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\')
}

/// Returns an expression for the attribute index and the length of the pattern that the window `__name`
/// contains after its first byte, a comma or a brace.
/// The index is `usize::MAX` if there is none.
pub fn generate_name_match(patterns: &[&NamePattern]) -> TokenStream {
    let Some(buckets) = partition_by_byte(patterns) else {
        let arms = patterns.iter().map(|pattern| generate_arm(quote!(_), pattern));
        return quote!(match () { #(#arms)* _ => (usize::MAX, 0) });
    };
    let (byte_index, buckets) = buckets;
    let mut arms = TokenStream::new();
    for (byte, bucket) in buckets {
        if bucket.len() <= MAX_SEQUENTIAL_COUNT {
            arms.extend(bucket.iter().map(|pattern| generate_arm(quote!(#byte), pattern)));
        } else {
            let nested = generate_name_match(&bucket);
            arms.extend(quote!(#byte => #nested,));
        }
    }
    quote!(match __name[#byte_index + 1] & #SELECTOR_MASK { #arms _ => (usize::MAX, 0) })
}

fn generate_arm(selector: TokenStream, pattern: &NamePattern) -> TokenStream {
    let text = Literal::byte_string(&pattern.text);
    let len = pattern.text.len();
    let attribute_index = pattern.attribute_index;
    quote!(#selector if __dj::has_name(__name, #text) => (#attribute_index, #len),)
}

type Buckets<'a> = BTreeMap<u8, Vec<&'a NamePattern>>;

/// Returns the index of the byte that distinguishes the most patterns, and the patterns for each value of it.
fn partition_by_byte<'a>(patterns: &[&'a NamePattern]) -> Option<(usize, Buckets<'a>)> {
    let min_len = patterns.iter().map(|pattern| pattern.text.len()).min()?;
    let partitions = (1..min_len).map(|byte_index| {
        let mut buckets = Buckets::new();
        for &pattern in patterns {
            buckets.entry(pattern.text[byte_index] & SELECTOR_MASK).or_default().push(pattern);
        }
        (byte_index, buckets)
    });
    partitions.max_by_key(|(_, buckets)| buckets.len()).filter(|(_, buckets)| buckets.len() > 1)
}
