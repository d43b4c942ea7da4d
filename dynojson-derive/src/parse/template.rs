//! Parses a key template, such as `ORDER#{year:04}#{id}`.

/// The maximum padding, which is the maximum number of digits in a DynamoDB number.
const MAX_WIDTH: usize = 38;

#[derive(Debug, Default, PartialEq)]
pub struct Template {
    /// The literal text before the first placeholder.
    pub prefix: String,
    pub placeholders: Vec<Placeholder>,
    /// The only character that a part must not contain, if it is declared.
    separator: Option<char>,
    pub case: Case,
}

/// The options `separator` and `case`.
#[derive(Clone, Copy, Default)]
pub struct TemplateOptions {
    pub separator: Option<char>,
    pub case: Option<Case>,
}

/// The letter case that a whole key is converted to. The variants have the names of the library's `KeyCase`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Case {
    #[default]
    Unchanged,
    Lower,
    Upper,
}

impl Case {
    /// Returns the largest factor by which the conversion lengthens UTF-8 text, rounded up.
    pub fn get_max_growth(self) -> usize {
        match self {
            Case::Unchanged => 1,
            Case::Lower => 2,
            Case::Upper => 3,
        }
    }
}

/// One `{field}` or `{field:0width}` of a template.
#[derive(Debug, Default, PartialEq)]
pub struct Placeholder {
    pub field: String,
    /// The number of digits to pad to, or zero for no padding.
    pub width: usize,
    /// The literal text up to the next placeholder.
    pub suffix: String,
}

impl Template {
    /// Parses `text`, in which a doubled brace is a literal brace. The error is a message for the user.
    pub fn parse(text: &str) -> Result<Template, String> {
        let mut template = Template::default();
        let mut remaining = text;
        while let Some(character) = remaining.chars().next() {
            remaining = &remaining[character.len_utf8()..];
            if !matches!(character, '{' | '}') {
                template.push_literal(character);
            } else if let Some(after_escape) = remaining.strip_prefix(character) {
                template.push_literal(character);
                remaining = after_escape;
            } else if character == '{'
                && let Some((placeholder, after_placeholder)) = remaining.split_once('}')
            {
                template.push_placeholder(placeholder)?;
                remaining = after_placeholder;
            } else {
                return Err(
                    "unmatched brace in the key template; write `{{` or `}}` for a literal brace".into()
                );
            }
        }
        if template.prefix.is_empty() && template.placeholders.is_empty() {
            return Err("a key template cannot be empty".into());
        }
        Ok(template)
    }

    /// Applies `options`, or `defaults` for each that is unset. The error is a message for the user.
    pub fn apply_options(
        mut self,
        options: TemplateOptions,
        defaults: TemplateOptions,
    ) -> Result<Template, String> {
        self.separator = options.separator.or(defaults.separator);
        self.case = options.case.or(defaults.case).unwrap_or_default();
        let suffixes = self.placeholders.iter_mut().map(|placeholder| &mut placeholder.suffix);
        for literal in suffixes.chain([&mut self.prefix]) {
            match self.case {
                Case::Unchanged => {}
                Case::Lower => *literal = literal.to_lowercase(),
                Case::Upper => *literal = literal.to_uppercase(),
            }
        }
        for Placeholder { field, width, suffix } in &self.placeholders {
            if let Some(separator) = self.separator
                && *width == 0
                && !suffix.is_empty()
                && !suffix.starts_with(separator)
            {
                return Err(format!(
                    "`{field}` is not followed by the separator {separator:?}, so two values could produce the same key"
                ));
            }
        }
        let is_unaffected_by_case = |separator: &char| separator.is_ascii() && !separator.is_alphabetic();
        if self.case != Case::Unchanged && !self.list_separators().iter().all(is_unaffected_by_case) {
            return Err(
                "with `case`, each separator must be an ASCII character other than a letter, such as `#`"
                    .into(),
            );
        }
        Ok(self)
    }

    fn push_literal(&mut self, character: char) {
        match self.placeholders.last_mut() {
            Some(placeholder) => placeholder.suffix.push(character),
            None => self.prefix.push(character),
        }
    }

    /// Parses and appends a placeholder. `text` excludes the braces.
    fn push_placeholder(&mut self, text: &str) -> Result<(), String> {
        let (field, width) = match text.split_once(':') {
            None => (text, 0),
            Some((field, format)) => match format.strip_prefix('0').map(str::parse) {
                Some(Ok(width @ 1..=MAX_WIDTH)) => (field, width),
                _ => {
                    return Err(format!(
                        "the only supported format is zero padding to at most {MAX_WIDTH} digits, as in `{{{field}:04}}`"
                    ));
                }
            },
        };
        if let Some(Placeholder { field: previous, width: 0, suffix }) = self.placeholders.last()
            && suffix.is_empty()
        {
            return Err(format!("no separator between `{previous}` and `{field}`; insert one, such as `#`"));
        }
        self.placeholders.push(Placeholder { field: field.to_owned(), width, suffix: String::new() });
        Ok(())
    }

    /// Returns the characters that a field's text must not contain, in ascending order.
    ///
    /// By default they are the character after each unpadded placeholder, and any punctuation before one.
    /// The latter prevents a key of `ORDER#{id}` from equalling one of `ORDER#{id}#LINE#{n}`.
    pub fn list_separators(&self) -> Vec<char> {
        if let Some(separator) = self.separator {
            return vec![separator];
        }
        let mut separators = Vec::new();
        let mut preceding_text = &self.prefix;
        for placeholder in &self.placeholders {
            separators.extend(preceding_text.chars().last().filter(|last| !last.is_alphanumeric()));
            if placeholder.width == 0 {
                separators.extend(placeholder.suffix.chars().next());
            }
            preceding_text = &placeholder.suffix;
        }
        separators.sort_unstable();
        separators.dedup();
        separators
    }

    /// Returns the number of bytes outside the placeholders.
    pub fn count_literal_bytes(&self) -> usize {
        self.prefix.len()
            + self.placeholders.iter().map(|placeholder| placeholder.suffix.len()).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_splits_literals_and_placeholders() {
        let template = Template::parse("{{v}}:{year:04}{id}#é").unwrap();
        let create_placeholder = |field: &str, width, suffix: &str| Placeholder {
            field: field.into(),
            width,
            suffix: suffix.into(),
        };
        assert_eq!(
            template,
            Template {
                prefix: "{v}:".into(),
                placeholders: vec![create_placeholder("year", 4, ""), create_placeholder("id", 0, "#é")],
                ..Template::default()
            }
        );
        assert_eq!(template.list_separators(), ['#', ':']);
        assert_eq!(template.count_literal_bytes(), 7);
    }

    #[test]
    fn parse_rejects_invalid_templates() {
        for (text, expected_message) in [
            ("{a}{b}", "no separator between `a` and `b`"),
            ("{a", "unmatched"),
            ("a}", "unmatched"),
            ("{a:4}", "padding"),
            ("", "empty"),
        ] {
            assert!(Template::parse(text).unwrap_err().contains(expected_message), "{text}");
        }
    }
}
