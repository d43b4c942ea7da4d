//! The contents of an `Error`, in a form that generic code can downcast. See `interop::error_cast`.

use std::fmt;
use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::ErrorKind;
use super::path::Path;
use super::position::Position;

#[derive(Clone, Debug)]
pub struct Details {
    pub(super) kind: ErrorKind,
    pub(super) message: String,
    pub(super) path: Path,
    pub(super) offset: Option<usize>,
    pub(super) position: Option<Position>,
    pub(super) source: Option<Arc<io::Error>>,
}

/// An error whose `source` is its `Details`.
#[derive(Clone, Debug)]
pub struct BoxedDetails(pub(super) Box<Details>);

impl Deref for BoxedDetails {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for BoxedDetails {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Display for BoxedDetails {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Details {}

impl std::error::Error for BoxedDetails {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0)
    }

    fn cause(&self) -> Option<&dyn std::error::Error> {
        None
    }
}
