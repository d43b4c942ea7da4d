//! Text encodings, byte order marks and I/O errors in the input.

use std::io::{self, Read};

use dynojson::ErrorKind::{Io, Syntax};
use dynojson::Item;

use crate::support::{assert_error, encode_utf16};

const TEXT: &str = "\r\n{\r\n\t\"name\" : { \"S\" : \"Zoë 🦀\" }\r\n}\r\n\r\n";

#[test]
fn read_accepts_byte_order_marks_and_utf16() {
    let expected = Item::from([("name", "Zoë 🦀")]);
    for text in [TEXT.to_owned(), format!("\u{FEFF}{TEXT}")] {
        assert_eq!(dynojson::from_str::<Item>(&text).unwrap(), expected);
        for bytes in
            [encode_utf16(&text, u16::to_le_bytes), encode_utf16(&text, u16::to_be_bytes), text.into_bytes()]
        {
            assert_eq!(dynojson::from_slice::<Item>(&bytes).unwrap(), expected);
            assert_eq!(dynojson::from_reader::<_, Item>(&bytes[..]).unwrap(), expected);
        }
    }
}

#[test]
fn byte_order_mark_does_not_count_as_column() {
    assert_eq!(dynojson::from_str::<Item>("\u{FEFF}{x").unwrap_err().column(), Some(2));
}

#[test]
fn encoding_error_names_the_encoding() {
    let valid = encode_utf16(TEXT, u16::to_le_bytes);
    let lone_surrogate = [&valid[..8], &[0x3E, 0xD8], &valid[8..]].concat();
    for invalid in [&valid[..valid.len() - 1], &lone_surrogate] {
        assert!(
            assert_error(dynojson::from_slice::<Item>(invalid), Syntax, "").message().contains("UTF-16LE")
        );
    }
    let latin1 = b"{\"name\":{\"S\":\"Zo\xEB\"}}";
    assert_eq!(assert_error(dynojson::from_slice::<Item>(latin1), Syntax, "name").message(), "invalid UTF-8");
}

#[test]
fn reader_error_after_complete_item_is_returned() {
    struct FailingReader;

    impl Read for FailingReader {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }

    let result = dynojson::from_reader::<_, Item>(TEXT.as_bytes().chain(FailingReader));
    assert_eq!(assert_error(result, Io, "").message(), "unplugged");
}
