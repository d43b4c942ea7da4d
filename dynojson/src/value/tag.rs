//! The names of DynamoDB's ten types.

use std::fmt;

/// One of DynamoDB's ten types, by its tag in DynamoDB JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Tag {
    /// A string.
    S,
    /// A number.
    N,
    /// Bytes.
    B,
    /// A boolean.
    Bool,
    /// Null.
    Null,
    /// A map.
    M,
    /// A list.
    L,
    /// A set of strings.
    Ss,
    /// A set of numbers.
    Ns,
    /// A set of binaries.
    Bs,
}

impl Tag {
    /// All ten tags.
    pub const ALL: [Tag; 10] = {
        use Tag::*;
        [S, N, B, Bool, Null, M, L, Ss, Ns, Bs]
    };

    /// Returns the tag as it appears in DynamoDB JSON, such as `"BOOL"`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Tag::S => "S",
            Tag::N => "N",
            Tag::B => "B",
            Tag::Bool => "BOOL",
            Tag::Null => "NULL",
            Tag::M => "M",
            Tag::L => "L",
            Tag::Ss => "SS",
            Tag::Ns => "NS",
            Tag::Bs => "BS",
        }
    }

    /// Returns the tag whose [`as_str`](Tag::as_str) is `name`. The comparison is case-sensitive.
    pub fn from_name(name: &str) -> Option<Tag> {
        Tag::ALL.into_iter().find(|tag| tag.as_str() == name)
    }

    /// Like [`from_name`](Tag::from_name), but also accepts the tags that other AWS services write: any
    /// letter case, `Nul` from Step Functions and `nULLValue` from EMR. DynamoDB itself rejects those.
    pub(crate) fn from_lenient_name(name: &[u8]) -> Option<Tag> {
        let matches = |candidate: &str| candidate.as_bytes().eq_ignore_ascii_case(name);
        if matches("Nul") || matches("NullValue") {
            return Some(Tag::Null);
        }
        Tag::ALL.into_iter().find(|tag| matches(tag.as_str()))
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The three types that a set can contain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    S,
    N,
    B,
}

impl Scalar {
    pub const fn tag(self) -> Tag {
        match self {
            Scalar::S => Tag::S,
            Scalar::N => Tag::N,
            Scalar::B => Tag::B,
        }
    }

    pub const fn set_tag(self) -> Tag {
        match self {
            Scalar::S => Tag::Ss,
            Scalar::N => Tag::Ns,
            Scalar::B => Tag::Bs,
        }
    }
}
