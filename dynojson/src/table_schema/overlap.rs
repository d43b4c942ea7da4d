//! Decides whether the key attributes of two entities can have the same value.

use std::collections::HashSet;

use crate::schema::keys::{KeyAttribute, KeyForm};
use crate::value::tag::Tag;

/// Which values of a key attribute are compared.
#[derive(Clone, Copy, PartialEq)]
pub enum KeySet {
    /// The values that the entity can write. A key function is trusted to return none of another entity's.
    Written,
    /// The values that a read accepts as the entity's when the item has no tag.
    Accepted,
}

#[derive(Clone, Copy)]
enum CharacterClass {
    Literal(char),
    Digit,
    /// A character of a number's text.
    Numeric,
    AnyExcept(&'static [char]),
}

impl CharacterClass {
    fn contains(self, character: char) -> bool {
        match self {
            CharacterClass::Literal(literal) => character == literal,
            CharacterClass::Digit => character.is_ascii_digit(),
            CharacterClass::Numeric => character.is_ascii_digit() || matches!(character, '-' | '.'),
            CharacterClass::AnyExcept(separators) => !separators.contains(&character),
        }
    }

    fn intersects(self, other: CharacterClass) -> bool {
        match (self, other) {
            (CharacterClass::Literal(character), class) | (class, CharacterClass::Literal(character)) => {
                class.contains(character)
            }
            _ => true,
        }
    }
}

/// One element of a pattern: a character of `class`, or any number of them.
#[derive(Clone, Copy)]
struct Token {
    class: CharacterClass,
    is_repeated: bool,
}

/// Returns a pattern that matches at least every value of `key` in `set`.
fn build_pattern(key: &KeyAttribute, set: KeySet) -> Vec<Token> {
    let single = |class| Token { class, is_repeated: false };
    let repeated = |class| Token { class, is_repeated: true };
    let literal =
        |text: &'static str| text.chars().map(|character| single(CharacterClass::Literal(character)));
    let KeyForm::Template { prefix, separators, .. } = key.form else {
        return vec![repeated(CharacterClass::AnyExcept(&[]))];
    };
    let mut pattern = Vec::from_iter(literal(prefix));
    for part in key.parts {
        match (set, part.width) {
            (KeySet::Written, 0) if part.find_stored_tag() == Tag::N => {
                pattern.extend([single(CharacterClass::Numeric), repeated(CharacterClass::Numeric)]);
            }
            (_, 0) => pattern.push(repeated(CharacterClass::AnyExcept(separators))),
            (KeySet::Written, width) => {
                pattern.extend(std::iter::repeat_n(single(CharacterClass::Digit), width))
            }
            (KeySet::Accepted, _) => {
                pattern.extend([single(CharacterClass::Digit), repeated(CharacterClass::Digit)])
            }
        }
        pattern.extend(literal(part.suffix));
    }
    pattern
}

/// Whether some text matches both patterns. It searches the product of their automata.
fn have_common_match(left: &[Token], right: &[Token]) -> bool {
    let mut visited = HashSet::new();
    let mut pending = vec![(0, 0)];
    while let Some((left_index, right_index)) = pending.pop() {
        if !visited.insert((left_index, right_index)) {
            continue;
        }
        let (left_token, right_token) = (left.get(left_index), right.get(right_index));
        pending.extend(left_token.filter(|token| token.is_repeated).map(|_| (left_index + 1, right_index)));
        pending.extend(right_token.filter(|token| token.is_repeated).map(|_| (left_index, right_index + 1)));
        match (left_token, right_token) {
            (None, None) => return true,
            (Some(left), Some(right)) if left.class.intersects(right.class) => {
                pending.push((
                    left_index + usize::from(!left.is_repeated),
                    right_index + usize::from(!right.is_repeated),
                ));
            }
            _ => {}
        }
    }
    false
}

/// Whether `left` and `right` have a common value in `set`.
pub fn can_overlap(left: &KeyAttribute, right: &KeyAttribute, set: KeySet) -> bool {
    if set == KeySet::Written {
        for (key, other) in [(left, right), (right, left)] {
            match key.form {
                KeyForm::Function { .. } => return false,
                // The other key's fields decide exactly whether they can produce a constant, as a `Uuid` cannot.
                KeyForm::Template { prefix, .. } if key.parts.is_empty() && other.is_invertible() => {
                    return other.parse_parts(&prefix.into()).is_ok();
                }
                _ => {}
            }
        }
    }
    have_common_match(&build_pattern(left, set), &build_pattern(right, set))
}
