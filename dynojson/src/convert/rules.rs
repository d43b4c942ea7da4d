//! The renames and type changes that a conversion applies, as a tree of attribute paths.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use indexmap::IndexMap;

use super::pattern::Pattern;
use crate::error::path::Step;
use crate::error::{Error, ErrorKind, Excerpt, Result};

/// The attributes that a conversion renames, or writes as sets or binary.
///
/// Patterns use the attribute names of the input. It is not an error if an item lacks an attribute.
#[derive(Debug, Default)]
pub struct Rules {
    new_name: Option<String>,
    /// If this attribute contains arrays to write as sets, the number of lists that enclose them.
    pub(super) set_list_depth: Option<usize>,
    pub(super) is_binary: bool,
    children: IndexMap<String, Rules, foldhash::fast::RandomState>,
    /// The rules for `*`, which apply to every name that is not in `children`.
    wildcard: Option<Box<Rules>>,
    is_matched: AtomicBool,
}

impl Rules {
    /// Creates rules that change nothing.
    pub fn new() -> Rules {
        Rules::default()
    }

    /// Renames the attribute at `pattern` to `to`. Converting an item fails if this creates a duplicate name.
    ///
    /// # Errors
    ///
    /// Returns [`ErrorKind::Name`] if `to` is empty, if `pattern` does not end in a name, or if an earlier
    /// call renamed `pattern` to a different name.
    pub fn rename(&mut self, pattern: &Pattern, to: &str) -> Result<()> {
        let create_error =
            |reason: &str| Error::new(ErrorKind::Name, format_args!("cannot rename {pattern}: {reason}"));
        if to.is_empty() {
            return Err(create_error("the new name is empty"));
        }
        if !matches!(pattern.names.last(), Some(Some(_))) {
            return Err(create_error("the path does not end in an attribute name"));
        }
        let new_name = self.get_or_insert(pattern).new_name.get_or_insert_with(|| to.to_owned());
        if new_name != to {
            return Err(create_error(&format!("it is already renamed to {}", Excerpt(new_name))));
        }
        Ok(())
    }

    /// Writes the array at `pattern` as a set of its members' type.
    pub fn set(&mut self, pattern: &Pattern) {
        self.get_or_insert(pattern).set_list_depth = Some(pattern.list_depth);
    }

    /// Writes the base64 string at `pattern`, or each one in an array there, as binary.
    pub fn binary(&mut self, pattern: &Pattern) {
        self.get_or_insert(pattern).is_binary = true;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.children.is_empty()
            && self.wildcard.is_none()
            && self.set_list_depth.is_none()
            && !self.is_binary
    }

    /// Returns the inverse of the renames in these rules.
    ///
    /// # Errors
    ///
    /// Returns [`ErrorKind::Duplicate`] if two attributes of one map have the same name after renaming.
    pub fn reversed(&self) -> Result<Rules> {
        let mut reversed = Rules::new();
        for (name, rules) in &self.children {
            let new_name = rules.new_name().unwrap_or(name);
            let mut inverse = rules.reversed().map_err(|error| error.within(name))?;
            inverse.new_name = rules.new_name.as_ref().map(|_| name.clone());
            if reversed.children.insert(new_name.to_owned(), inverse).is_some() {
                let message = format!("another attribute also maps to the name {}", Excerpt(new_name));
                return Err(Error::new(ErrorKind::Duplicate, message).within(name));
            }
        }
        reversed.wildcard = self.wildcard.as_ref().map(|rules| rules.reversed().map(Box::new)).transpose()?;
        Ok(reversed)
    }

    /// Returns the rules for the attribute `name` and its contents, if there are any, and marks them as
    /// matched for [`unmatched`](Self::unmatched).
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Rules> {
        let rules = self.children.get(name).or(self.wildcard.as_deref())?;
        // Threads share the rules, so an unconditional store would cause cache line contention.
        if !rules.is_matched.load(Relaxed) {
            rules.is_matched.store(true, Relaxed);
        }
        Some(rules)
    }

    /// Returns the new name of the attribute that these rules apply to, if it is renamed.
    #[inline]
    pub fn new_name(&self) -> Option<&str> {
        self.new_name.as_deref()
    }

    /// Returns the patterns that no item has matched so far, which may indicate a typo.
    pub fn unmatched(&self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        self.collect_unmatched(&Pattern::default(), &mut patterns);
        patterns
    }

    fn collect_unmatched(&self, path: &Pattern, patterns: &mut Vec<Pattern>) {
        let children = self.children.iter().map(|(name, rules)| (Some(name.as_str()), rules));
        for (name, rules) in children.chain(self.wildcard.as_deref().map(|rules| (None, rules))) {
            let pattern = path.join(name);
            if rules.is_matched.load(Relaxed) {
                rules.collect_unmatched(&pattern, patterns);
            } else {
                patterns.push(pattern);
            }
        }
    }

    fn get_or_insert(&mut self, pattern: &Pattern) -> &mut Rules {
        pattern.names.iter().fold(self, |rules, name| match name {
            Some(name) => rules.children.entry(name.clone()).or_default(),
            None => rules.wildcard.get_or_insert_default(),
        })
    }
}

/// Returns the output name of the attribute `name`, and the rules for its value.
#[inline(always)]
pub fn resolve_attribute<'n, 'r: 'n>(
    rules: Option<&'r Rules>,
    name: &'n str,
) -> (&'n str, Option<&'r Rules>) {
    let rules = rules.and_then(|rules| rules.get(name));
    (rules.and_then(Rules::new_name).unwrap_or(name), rules)
}

/// If a rename in `rules` caused the duplicate name in `error`, returns an error that names the renamed
/// attribute. Otherwise returns `error`.
#[cold]
pub fn explain_rename_conflict(rules: Option<&Rules>, error: Error) -> Error {
    let (ErrorKind::Duplicate, [Step::Name(name)]) = (error.kind(), error.path().steps()) else {
        return error;
    };
    let mut renames = rules.iter().flat_map(|rules| &rules.children);
    let Some((old_name, _)) = renames.find(|(_, rules)| rules.new_name() == Some(name)) else { return error };
    let message = format!("this attribute exists, so renaming {} would overwrite it", Excerpt(old_name));
    Error::new(ErrorKind::Duplicate, message).within(name)
}
