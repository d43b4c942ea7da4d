//! Converts consecutive items, without first finding where each one ends.

use super::buffers::{Buffers, Cursor, Delimiter, MAX_ITEM_BYTES};
use super::{acquire_buffers, decode, encode, release_buffers};

/// The output is moved to its destination at this length, while it is still in the CPU cache.
const FLUSH_BYTES: usize = 16 << 10;

/// The destination of converted items, and the text around each one.
pub struct LineOutput<'a> {
    pub lines: &'a mut Vec<u8>,
    pub prefix: &'static str,
    pub suffix: &'static str,
}

/// The result of converting a run of items.
pub struct Run {
    pub item_count: u64,
    /// The length of their input text.
    pub len: usize,
}

pub struct SequenceConverter {
    buffers: Buffers,
}

impl SequenceConverter {
    /// Returns `None` if `text` is too long or not UTF-8.
    pub fn load(text: &[u8]) -> Option<SequenceConverter> {
        acquire_buffers(text).map(|buffers| SequenceConverter { buffers })
    }

    /// Lets this thread's next conversion reuse the memory.
    pub fn release(self) {
        release_buffers(self.buffers);
    }

    /// Decodes the items and `{"Item":…}` objects from `offset` on, up to the first that needs the general
    /// conversion. No text is valid in both forms.
    pub fn decode_run(&mut self, offset: usize, output: LineOutput<'_>) -> Run {
        self.convert_run(offset, output, |buffers, cursor| {
            let decode_wrapped = |buffers: &mut Buffers| {
                let item_end = decode::convert_item(buffers, buffers.consume(cursor, br#"{"Item":"#)?)?;
                buffers.consume(item_end, b"}")
            };
            decode_wrapped(buffers).or_else(|| decode::convert_item(buffers, cursor))
        })
    }

    /// Encodes the objects from `offset` on, up to the first that needs the general conversion or for whose
    /// offset `is_item` returns `false`.
    pub fn encode_run(
        &mut self,
        offset: usize,
        output: LineOutput<'_>,
        mut is_item: impl FnMut(usize) -> bool,
    ) -> Run {
        self.convert_run(offset, output, |buffers, cursor| {
            if is_item(cursor.read_offset()) { encode::convert_item(buffers, cursor) } else { None }
        })
    }

    #[inline(always)]
    fn convert_run(
        &mut self,
        offset: usize,
        output: LineOutput<'_>,
        mut convert_item: impl FnMut(&mut Buffers, Cursor) -> Option<Cursor>,
    ) -> Run {
        let buffers = &mut self.buffers;
        let [prefix, suffix] = [output.prefix, output.suffix].map(Delimiter::new);
        let mut cursor = Cursor::default().skip(offset);
        let mut item_count = 0;
        loop {
            let start = buffers.write_delimiter(cursor, &prefix);
            let end = convert_item(buffers, start)
                .filter(|end| end.read_offset() - start.read_offset() <= MAX_ITEM_BYTES);
            let Some(end) = end else { break };
            cursor = buffers.write_delimiter(buffers.skip_whitespace(end), &suffix);
            item_count += 1;
            if cursor.write_offset() > FLUSH_BYTES {
                output.lines.extend_from_slice(buffers.get_output(cursor));
                cursor = Cursor::default().skip(cursor.read_offset());
            }
        }
        output.lines.extend_from_slice(buffers.get_output(cursor));
        Run { item_count, len: cursor.read_offset() - offset }
    }
}
