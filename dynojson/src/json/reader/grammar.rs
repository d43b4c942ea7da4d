//! The general parser, which accepts any whitespace and every representation that DynamoDB accepts,
//! and the type tags that other AWS services write.

use std::borrow::Cow;

use super::{Cursor, Form, Reader};
use crate::error::{Error, Excerpt, Result};
use crate::json::{base64, input};
use crate::numeric::number::Number;
use crate::value::source::{Sequence, Source, Token, TokenOf};
use crate::value::tag::{Scalar, Tag};

const TAG_NAMES: &str = "S, N, B, BOOL, NULL, M, L, SS, NS or BS";

impl<'de> Reader<'de> {
    /// Parses the next token. If `KEEP` is false, strings and binaries may be returned empty, to avoid
    /// allocating them.
    #[inline(always)]
    pub(super) fn parse_token<const KEEP: bool>(&mut self) -> Result<TokenOf<'de, Self>> {
        if let Some(token) = self.try_read_compact_token() {
            return Ok(token);
        }
        let start = self.lexer.offset;
        let form = self.form;
        let tag = match form {
            Form::Tagged => self.parse_tagged_prefix()?,
            _ => self.infer_untagged_type()?,
        };
        let sequence = match tag {
            Tag::M => {
                if form == Form::Item {
                    self.check_opening_bracket(b'{', "an item: a JSON object")
                        .map_err(|error| input::explain_other_format(self.lexer.rest(), error))?;
                    self.form = Form::Tagged;
                } else {
                    self.check_opening_bracket(b'{', "an object for M")?;
                }
                return Ok(Token::M(self.create_cursor(start, form, b'{')));
            }
            Tag::L => Sequence::List,
            Tag::Ss => Sequence::Set(Scalar::S),
            Tag::Ns => Sequence::Set(Scalar::N),
            Tag::Bs => Sequence::Set(Scalar::B),
            _ => {
                let token = self.parse_scalar::<KEEP>(tag)?;
                if form == Form::Tagged {
                    self.parse_tagged_suffix()?;
                }
                return Ok(token);
            }
        };
        self.check_opening_bracket(b'[', "an array")?;
        if let Sequence::Set(member_type) = sequence {
            self.form = Form::Member(member_type);
        }
        Ok(Token::Sequence(sequence, self.create_cursor(start, form, b'[')))
    }

    /// Returns the type of the next value without consuming it.
    #[inline(never)]
    pub(super) fn peek_tag_with_parser(&mut self) -> Result<Tag> {
        let start = self.lexer.offset;
        let tag =
            if self.form == Form::Tagged { self.parse_tagged_prefix() } else { self.infer_untagged_type() };
        self.lexer.offset = start;
        tag.map_err(|error| self.set_fatal_error(error))
    }

    /// Returns an error if the next value has a type tag that only [`Tag::from_lenient_name`] accepts.
    /// Consumes nothing, and leaves every other error to the read that follows.
    pub fn check_exact_tag(&mut self) -> Result<()> {
        let start = self.lexer.offset;
        let result = if self.form == Form::Tagged { self.find_inexact_tag() } else { None };
        self.lexer.offset = start;
        result.map_or(Ok(()), Err)
    }

    fn find_inexact_tag(&mut self) -> Option<Error> {
        let mut separator = b'{';
        while self.lexer.consume_byte(separator) {
            self.lexer.peek();
            let name_offset = self.lexer.offset;
            let name = self.lexer.read_string::<true>("a type tag").ok()?;
            if !self.lexer.consume_byte(b':') {
                break;
            }
            if !self.lexer.consume_literal("null") {
                let tag = Tag::from_lenient_name(name.as_bytes()).filter(|tag| tag.as_str() != name)?;
                let message = format_args!(
                    "DynamoDB requires the type tag \"{tag}\", found {}; `dynojson convert` corrects it",
                    Excerpt(&name)
                );
                return Some(Error::syntax(message).with_offset(name_offset));
            }
            separator = b',';
        }
        None
    }

    /// Advances to the container's next element and returns `true`, or past its end and returns `false`.
    #[inline(never)]
    pub(super) fn parse_separator(&mut self, cursor: &mut Cursor, closing_bracket: u8) -> Result<bool> {
        if cursor.separator == b',' {
            if self.lexer.consume_byte(b',') {
                self.lexer.peek();
                return Ok(true);
            }
            self.lexer.expect_byte(
                closing_bracket,
                if closing_bracket == b']' { "`,` or `]`" } else { "`,` or `}`" },
            )?;
        } else {
            self.lexer.expect_byte(cursor.separator, "an opening bracket")?;
            cursor.separator = b',';
            if !self.lexer.consume_byte(closing_bracket) {
                return Ok(true);
            }
        }
        if cursor.form == Form::Tagged {
            self.form = Form::Tagged;
            self.parse_tagged_suffix()?;
        }
        Ok(false)
    }

    #[inline(never)]
    pub(super) fn parse_name(&mut self, map: &mut Cursor) -> Result<Option<Cow<'de, str>>> {
        if !self.parse_separator(map, b'}')? {
            return Ok(None);
        }
        let name = self.lexer.read_string::<true>("an attribute name")?;
        self.lexer.expect_byte(b':', "`:`").map_err(|error| error.within(&name))?;
        Ok(Some(name))
    }

    /// Checks that `bracket` is next but does not consume it, because it is the first element's separator.
    #[inline(always)]
    fn check_opening_bracket(&mut self, bracket: u8, expected: &str) -> Result<()> {
        if self.lexer.peek() == Some(bracket) {
            Ok(())
        } else {
            Err(self.lexer.create_unexpected_error(expected))
        }
    }

    /// Returns the type of a value that has no type tag, from `self.form` or its first byte.
    fn infer_untagged_type(&mut self) -> Result<Tag> {
        Ok(match (self.form, self.lexer.peek()) {
            (Form::Member(member_type), _) => member_type.tag(),
            (Form::Item, _) | (_, Some(b'{')) => Tag::M,
            (_, Some(b'[')) => Tag::L,
            (_, Some(b'"')) => Tag::S,
            (_, Some(b't' | b'f')) => Tag::Bool,
            (_, Some(b'n')) => Tag::Null,
            (_, Some(b'-' | b'0'..=b'9')) => Tag::N,
            _ => return Err(self.lexer.create_unexpected_error("a JSON value")),
        })
    }

    /// Consumes a tagged value up to its payload. Tags whose payload is `null` are skipped.
    #[inline(always)]
    fn parse_tagged_prefix(&mut self) -> Result<Tag> {
        self.lexer.expect_byte(b'{', r#"a DynamoDB value such as {"S":"text"}"#)?;
        loop {
            let tag = self.parse_tag_name()?;
            if !self.lexer.consume_literal("null") {
                return Ok(tag);
            }
            if !self.lexer.consume_byte(b',') {
                return Err(self
                    .lexer
                    .create_syntax_error(format_args!("{tag} is null, so the value has no type")));
            }
        }
    }

    /// Consumes the rest of a tagged value after its payload.
    #[inline(always)]
    fn parse_tagged_suffix(&mut self) -> Result<()> {
        if self.lexer.consume_byte(b'}') { Ok(()) } else { self.skip_trailing_null_tags() }
    }

    #[cold]
    fn skip_trailing_null_tags(&mut self) -> Result<()> {
        while self.lexer.consume_byte(b',') {
            let tag = self.parse_tag_name()?;
            if !self.lexer.consume_literal("null") {
                return Err(self
                    .lexer
                    .create_syntax_error(format_args!("expected one type tag, found a second: {tag}")));
            }
        }
        self.lexer.expect_byte(b'}', "`}`")
    }

    /// Parses a type tag and its colon, with a fast path for the most common tags.
    #[inline(always)]
    fn parse_tag_name(&mut self) -> Result<Tag> {
        self.lexer.peek();
        let (tag, len) = match self.lexer.rest() {
            [b'"', b'S', b'"', b':', ..] => (Tag::S, 4),
            [b'"', b'N', b'"', b':', ..] => (Tag::N, 4),
            [b'"', b'M', b'"', b':', ..] => (Tag::M, 4),
            [b'"', b'L', b'"', b':', ..] => (Tag::L, 4),
            [b'"', b'B', b'O', b'O', b'L', b'"', b':', ..] => (Tag::Bool, 7),
            _ => return self.parse_tag_name_slow(),
        };
        self.lexer.offset += len;
        Ok(tag)
    }

    #[inline(never)]
    fn parse_tag_name_slow(&mut self) -> Result<Tag> {
        let start = self.lexer.offset;
        let name = self.lexer.read_string::<true>("a type tag")?;
        let Some(tag) = Tag::from_lenient_name(name.as_bytes()) else {
            self.lexer.offset = start;
            return Err(self.lexer.create_syntax_error(format_args!(
                "expected a type tag ({TAG_NAMES}), found {}",
                Excerpt(&name)
            )));
        };
        self.lexer.expect_byte(b':', "`:`")?;
        Ok(tag)
    }

    #[inline(always)]
    fn parse_scalar<const KEEP: bool>(&mut self, tag: Tag) -> Result<TokenOf<'de, Self>> {
        let start = self.lexer.offset;
        let add_offset = |error: Error| error.with_offset(start);
        Ok(match tag {
            Tag::S => Token::S(self.lexer.read_string::<KEEP>("a string")?),
            Tag::N if self.form == Form::Plain => Token::N(self.parse_plain_number().map_err(add_offset)?),
            Tag::N => {
                Token::N(self.lexer.read_string::<true>("a number in quotes")?.parse().map_err(add_offset)?)
            }
            Tag::B => {
                let text = self.lexer.read_string::<KEEP>("base64 in quotes")?;
                Token::B(if KEEP { base64::decode(&*text).map_err(add_offset)? } else { Vec::new() }.into())
            }
            Tag::Bool => Token::Bool(self.parse_boolean()?),
            _ if self.form == Form::Plain && self.lexer.consume_literal("null") => Token::Null,
            _ if self.parse_boolean()? => Token::Null,
            _ => {
                return Err(self.attach_offset(Error::syntax("expected NULL to be true, found false"), start));
            }
        })
    }

    fn parse_plain_number(&mut self) -> Result<Number> {
        let text = self.lexer.read_number_text();
        let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let has_empty_fraction =
            text.split_once('.').is_some_and(|(_, rest)| !rest.starts_with(|c: char| c.is_ascii_digit()));
        if has_empty_fraction
            || !matches!(unsigned, [b'0'] | [b'0', b'.' | b'e' | b'E', ..] | [b'1'..=b'9', ..])
        {
            return Err(Error::syntax(format_args!("expected a JSON number, found {}", Excerpt(text))));
        }
        text.parse()
    }

    /// Parses the payload of `BOOL` or `NULL`: a JSON boolean, or one of the strings that DynamoDB accepts.
    fn parse_boolean(&mut self) -> Result<bool> {
        if self.lexer.consume_literal("true") {
            return Ok(true);
        }
        if self.lexer.consume_literal("false") {
            return Ok(false);
        }
        let start = self.lexer.offset;
        let text = self.lexer.read_string::<true>("true or false")?;
        let is_one_of = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(&text));
        let is_true = is_one_of(["true", "t", "yes", "y", "1"]);
        if is_true || is_one_of(["false", "f", "no", "n", "0"]) {
            return Ok(is_true);
        }
        Err(Error::syntax(format_args!("expected true or false, found {}", Excerpt(&text)))
            .with_offset(start))
    }
}
