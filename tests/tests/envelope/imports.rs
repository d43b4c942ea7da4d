//! `ImportFile` and `ImportWriter`, which write files for DynamoDB's import from S3.

use std::fs;
use std::path::Path;

use dynojson::envelope::{Export, ImportFile, ImportWriter};
use dynojson::{ErrorKind, Item, Value};

use super::*;

pub fn write_import_file(path: &Path, count: u32) {
    let mut file = ImportFile::create(path).unwrap();
    (0..count).for_each(|left| file.write(&create_stock(left)).unwrap());
    file.finish().unwrap();
}

#[test]
fn file_extension_selects_compression() {
    let directory = tempfile::tempdir().unwrap();
    let write_and_read_file = |name| {
        write_import_file(&directory.path().join(name), 3000);
        fs::read(directory.path().join(name)).unwrap()
    };
    assert_eq!(write_and_read_file("a.json"), format_export_lines(3000).as_bytes());
    assert_eq!(
        std::io::read_to_string(flate2::read::GzDecoder::new(&*write_and_read_file("a.json.gz"))).unwrap(),
        format_export_lines(3000)
    );
    assert_eq!(write_and_read_file("a.json.zst")[..4], [0x28, 0xB5, 0x2F, 0xFD]);

    let items: Vec<Stock> = Export::open(&directory).unwrap().map(Result::unwrap).collect();
    assert_eq!(items, (0..9000).map(|index| create_stock(index % 3000)).collect::<Vec<_>>());
}

#[test]
fn rejected_item_produces_no_output() {
    let mut writer = ImportWriter::new(Vec::new());
    writer.write(&create_stock(0)).unwrap();
    assert_eq!(writer.write(&Item::from([("tags", Value::Ss(vec![]))])).unwrap_err().kind(), ErrorKind::Set);
    writer.write(&create_stock(1)).unwrap();
    assert_eq!(writer.finish().unwrap(), format_export_lines(2).as_bytes());
}

#[test]
fn unfinished_file_preserves_existing_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.json");
    write_import_file(&path, 1);
    let mut file = ImportFile::create(&path).unwrap();
    (0..3000).for_each(|left| file.write(&create_stock(left)).unwrap());
    drop(file);
    assert_eq!(fs::read_to_string(path).unwrap(), format_export_lines(1));
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[test]
fn finish_fails_after_write_error() {
    let mut small_buffer = [0; 100];
    let mut writer = ImportWriter::new(&mut small_buffer[..]);
    let error = (0..).find_map(|left| writer.write(&create_stock(left)).err()).unwrap();
    assert_eq!((error.kind(), writer.finish().unwrap_err().kind()), (ErrorKind::Io, ErrorKind::Io));
}
