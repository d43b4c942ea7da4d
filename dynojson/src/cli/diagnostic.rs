//! An error in the input, with its location.

use std::fmt;
use std::sync::Arc;

use crate::cli::input::InputSource;
use crate::error::position::Position;

/// A position in an input source. Displays as `name:line:column`.
#[derive(Clone)]
pub struct SourceLocation {
    pub source: Arc<InputSource>,
    pub position: Position,
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.source.name, self.position.line, self.position.column)
    }
}

pub struct Diagnostic {
    pub location: SourceLocation,
    pub message: String,
}

impl Diagnostic {
    /// Creates the diagnostic for the item at `location`. The position in `error` is relative to the item.
    pub fn from_item_error(mut location: SourceLocation, error: &crate::Error) -> Diagnostic {
        if let (Some(line), Some(column)) = (error.line(), error.column()) {
            location.position = Position { line, column }.offset_by(location.position);
        }
        let message = match error.path() {
            path if path.is_empty() => error.message().to_owned(),
            path => format!("{path}: {}", error.message()),
        };
        Diagnostic { location, message }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)
    }
}
