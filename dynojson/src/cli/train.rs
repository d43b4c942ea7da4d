//! `train-dictionary`: trains a zstd dictionary on the values of one attribute.

use anyhow::{Context, Result, bail};

use crate::cli::args::TrainArgs;
use crate::cli::compression;
use crate::cli::diagnostic::SourceLocation;
use crate::cli::entity::get_group_label;
use crate::cli::input::InputOptions;
use crate::cli::job::Job;
use crate::cli::runner::{JsonFormat, Runner};
use crate::cli::sampling::{ItemTexts, Reservoir};
use crate::cli::terminal::{self, format_count};
use crate::cli::training::{self, TrainingSample};
use crate::encoding::compression::frame::Dictionary;
use crate::io::compression::Compression;

/// The reservoir limits only the compressed size of the items.
const MAX_EXPANDED_SAMPLE_BYTES: usize = 16 << 20;

pub fn run_train(args: &TrainArgs) -> Result<()> {
    let path = args.common.output.as_deref().context("`-o FILE` must name the dictionary to write")?;
    if Compression::from_extension(path) != Compression::None {
        bail!("a dictionary cannot be compressed; give {} the extension `.dict`", path.display());
    }
    // Stored items are unreadable without the dictionary that compressed them.
    if path.is_file() {
        bail!("{} exists, and stored items may need it; choose a new file name", path.display());
    }
    let dictionaries = compression::load_dictionaries(&args.dictionary)?;
    let runner = Runner::open(&args.common, JsonFormat::from_plain_flag(args.plain))?;
    let mut output = runner.open_report(Some(path))?;
    let job = TrainJob { args, options: runner.options, dictionaries };
    let mut reservoir = Reservoir::new(job.options);
    let summary = runner.run_job(&job, &mut |texts: ItemTexts| {
        reservoir.add_batch(&texts);
        Ok(())
    })?;
    if summary.has_errors() {
        return output.finish(summary.to_result());
    }

    let mut samples = Vec::new();
    let mut expanded_bytes = 0;
    for mut sampled in reservoir.take_items()? {
        expanded_bytes += job.expand_attribute(&mut sampled.item)?;
        let values = args.attribute.find_values(&sampled.item).into_iter().filter(|value| !value.is_null());
        samples.extend(
            values.map(|value| TrainingSample {
                value: value.clone(),
                is_for_training: sampled.is_for_training,
            }),
        );
        if expanded_bytes > MAX_EXPANDED_SAMPLE_BYTES {
            break;
        }
    }
    if samples.is_empty() {
        bail!("no selected item has a value at {}; check `--attribute` and `--entity`", args.attribute);
    }
    training::normalize_samples(&mut samples);
    let dictionary_file = training::train_dictionary(&samples, args.max_bytes as usize)?;
    let description = describe_dictionary(&dictionary_file, &samples)?;
    output.write(&dictionary_file)?;
    output.finish(Ok(()))?;
    terminal::print_message(format_args!(
        "wrote {}: {description}\n\
         warning: the dictionary contains fragments of the items; protect it as you protect them",
        path.display()
    ));
    Ok(())
}

/// Describes `dictionary_file`, and its effect on the `samples` that were not used for training.
fn describe_dictionary(dictionary_file: &[u8], samples: &[TrainingSample]) -> Result<String> {
    let dictionary = Dictionary::new(dictionary_file.to_vec())?;
    let test_samples: Vec<_> = samples.iter().filter(|sample| !sample.is_for_training).collect();
    let compute_average_size = |dictionary| -> Result<usize> {
        let sizes = test_samples.iter().map(|sample| sample.compute_stored_size(dictionary));
        Ok(sizes.sum::<crate::Result<usize>>()? / test_samples.len())
    };
    let uncompressed_bytes: usize =
        test_samples.iter().map(|sample| sample.compute_uncompressed_size()).sum();
    Ok(format!(
        "id {}, {}, trained on {}\n\
         average of {}: {} bytes uncompressed, {} compressed, {} with the dictionary",
        dictionary.get_id(),
        format_count(dictionary_file.len() as u64, "byte"),
        format_count((samples.len() - test_samples.len()) as u64, "value"),
        format_count(test_samples.len() as u64, "other value"),
        uncompressed_bytes / test_samples.len(),
        compute_average_size(None)?,
        compute_average_size(Some(&dictionary))?,
    ))
}

/// Selects the items that have the attribute.
struct TrainJob<'a> {
    args: &'a TrainArgs,
    options: InputOptions,
    /// The dictionaries of the values that are already compressed.
    dictionaries: Vec<Dictionary>,
}

impl TrainJob<'_> {
    /// Removes the top-level attributes that the path does not enter, whose dictionaries are not needed, and
    /// expands the rest of `item`. Returns the expanded length.
    fn expand_attribute(&self, item: &mut crate::Item) -> crate::Result<usize> {
        item.retain(|name, _| self.args.attribute.can_start_with(name));
        compression::expand_item(item, &self.dictionaries)
    }
}

impl Job for TrainJob<'_> {
    type BatchOutput = ItemTexts;

    fn create_output(&self, batch_bytes: usize) -> ItemTexts {
        ItemTexts::with_capacity(batch_bytes)
    }

    fn process_item(
        &self,
        texts: &mut ItemTexts,
        text: &[u8],
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        crate::item_size(&self.options.wrap_item(text))?;
        let mut item = self.options.parse_item(text)?;
        if self.args.by.as_deref().map(|name| get_group_label(item.get(name))) != self.args.entity {
            return Ok(());
        }
        self.expand_attribute(&mut item)?;
        if !self.args.attribute.find_values(&item).is_empty() {
            texts.push(text);
        }
        Ok(())
    }
}
