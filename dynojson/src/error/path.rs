//! The path of an attribute within an item.

use std::fmt;

use super::Excerpt;

/// The path from an item to one of its values, in stored names. Displays as `lines[2].price`.
///
/// A name that is long, or contains punctuation or control characters, is displayed truncated, quoted and
/// escaped, as in `labels["a.b"]`. [`steps`](Path::steps) returns the complete names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(Vec<Step>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    /// An attribute of the item or of a map.
    Name(String),
    /// The zero-based index of an element of a list or set.
    Index(usize),
}

impl Path {
    /// Returns the steps, outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// Whether the path has no steps, and so refers to the item itself.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn prepend(&mut self, step: Step) {
        self.0.insert(0, step);
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Path(steps.into_iter().collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (step_index, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Name(name) if needs_quotes(name) => write!(f, "[{}]", Excerpt(name))?,
                Step::Name(name) if step_index == 0 => f.write_str(name)?,
                Step::Name(name) => write!(f, ".{name}")?,
            }
        }
        Ok(())
    }
}

fn needs_quotes(name: &str) -> bool {
    let is_plain = |character: char| character.is_alphanumeric() || "_-#$@:".contains(character);
    !(1..=64).contains(&name.len()) || !name.chars().all(is_plain)
}
