//! Measures each technique on each attribute of one entity type, and selects a compatible set.

use std::collections::{BTreeSet, HashMap};

use heck::ToSnakeCase;

use super::Constraints;
use super::advice::{DictionaryAdvice, Technique};
use super::estimate::Estimator;
use super::templates::infer_template;
use crate::cli::size::attributes::AttributeTree;
use crate::cli::size::short_names::{looks_like_dynamic_key, looks_like_index_key};
use crate::cli::training::{self, DEFAULT_DICTIONARY_BYTES, TrainingSample, compute_value_size};
use crate::convert::{Pattern, Rules, collect_maps};
use crate::encoding::calendar;
use crate::encoding::compression::frame::Dictionary;
use crate::limits::{ELEMENT_BYTES, PARTITION_KEY_BYTES};
use crate::{Item, Number, Value};

/// An option that changes a value is recommended only if it saves this share of the entity's bytes. A
/// dictionary must also save that much more than compression without one.
const MIN_SAVED_SHARE: f64 = 0.01;

/// Compression is measured on attributes at most this deep, which bounds the passes over the sample.
const MAX_COMPRESSION_DEPTH: usize = 2;

/// A dictionary is trained only for an attribute with this share of the entity's bytes.
const MIN_DICTIONARY_SHARE: f64 = 0.05;

/// Two keys for the table and for each of 25 indexes. Every attribute is compared with each of them.
const MAX_KEYS_PER_ITEM: usize = 52;

const UUID_BYTES: usize = 16;

/// One technique applied to one attribute path.
pub struct Candidate<'a> {
    pub path: Pattern,
    /// The top-level attribute that contains `path`, which determines the indexes that store it.
    pub top_level_name: &'a str,
    pub technique: Technique,
    /// The arguments of `#[dyno(…)]`. It is `None` if the derive needs none.
    pub arguments: Option<String>,
    pub dictionary: Option<DictionaryAdvice>,
    /// The index of a sampled item and the bytes saved, for each value that changes.
    pub savings: Vec<(usize, isize)>,
    pub is_recommended: bool,
}

/// One occurrence of an attribute in the sample.
#[derive(Clone, Copy)]
struct Occurrence<'a> {
    item_index: usize,
    value: &'a Value,
}

/// All occurrences of one attribute path.
struct Attribute<'a> {
    path: Pattern,
    top_level_name: &'a str,
    /// `None` for the combined entries of a map with dynamic keys.
    name: Option<&'a str>,
    depth: usize,
    occurrences: Vec<Occurrence<'a>>,
    /// Whether every map that could contain the attribute does.
    is_always_present: bool,
}

impl<'a> Attribute<'a> {
    fn iter_non_null(&self) -> impl Iterator<Item = Occurrence<'a>> {
        self.occurrences.iter().copied().filter(|occurrence| !matches!(occurrence.value, Value::Null))
    }

    /// Returns the bytes that omitting the attribute saves where it has `value`.
    fn compute_omitted_bytes(&self, value: &Value) -> usize {
        let element_bytes = if self.depth > 1 { ELEMENT_BYTES } else { 0 };
        self.name.map_or(0, str::len) + compute_value_size(value) + element_bytes
    }

    /// Returns `None` if `savings` does not reduce the total size.
    fn create_candidate(
        &self,
        technique: Technique,
        arguments: Option<&str>,
        mut savings: Vec<(usize, isize)>,
    ) -> Option<Candidate<'a>> {
        savings.retain(|&(_, saved_bytes)| saved_bytes != 0);
        (savings.iter().map(|(_, saved_bytes)| saved_bytes).sum::<isize>() > 0).then(|| Candidate {
            path: self.path.clone(),
            top_level_name: self.top_level_name,
            technique,
            arguments: arguments.map(str::to_owned),
            dictionary: None,
            savings,
            is_recommended: false,
        })
    }

    /// Measures a technique that omits the attribute wherever `is_omitted` returns `true`.
    fn measure_omission(
        &self,
        technique: Technique,
        arguments: Option<&str>,
        is_omitted: impl Fn(&Value) -> bool,
    ) -> Option<Candidate<'a>> {
        let omitted = self.occurrences.iter().filter(|occurrence| is_omitted(occurrence.value));
        let savings = omitted
            .map(|occurrence| (occurrence.item_index, self.compute_omitted_bytes(occurrence.value) as isize));
        self.create_candidate(technique, arguments, savings.collect())
    }

    /// Measures an encoding, unless `compute_encoded_size` returns `None` for some value.
    fn measure_encoding(
        &self,
        technique: Technique,
        arguments: &str,
        mut compute_encoded_size: impl FnMut(&Value) -> Option<usize>,
    ) -> Option<Candidate<'a>> {
        let savings = self.iter_non_null().map(|Occurrence { item_index, value }| {
            Some((item_index, compute_value_size(value) as isize - compute_encoded_size(value)? as isize))
        });
        self.create_candidate(technique, Some(arguments), savings.collect::<Option<_>>()?)
    }
}

pub struct CandidateSearch<'a> {
    estimator: &'a Estimator<'a>,
    constraints: &'a Constraints<'a>,
    entity: Option<&'a str>,
    /// The `#[dyno]` arguments that declare the inferred key templates.
    pub templates: Vec<String>,
    /// The attributes that are parts of `templates`.
    part_names: BTreeSet<&'a str>,
    /// For each item, its strings that may be keys.
    key_texts: Vec<Vec<&'a str>>,
    /// The number of dictionaries so far for each file stem, across all entity types.
    file_stem_counts: &'a mut HashMap<String, usize>,
    pub candidates: Vec<Candidate<'a>>,
}

impl<'a> CandidateSearch<'a> {
    /// Finds the candidates for the items of `estimator`, whose paths are in `tree`.
    pub fn run(
        entity: Option<&'a str>,
        estimator: &'a Estimator<'a>,
        tree: &'a AttributeTree,
        constraints: &'a Constraints<'a>,
        file_stem_counts: &'a mut HashMap<String, usize>,
    ) -> CandidateSearch<'a> {
        let mut search = CandidateSearch {
            estimator,
            constraints,
            entity,
            templates: Vec::new(),
            part_names: BTreeSet::new(),
            key_texts: estimator
                .items
                .iter()
                .map(|sampled| list_key_texts(&sampled.item, constraints))
                .collect(),
            file_stem_counts,
            candidates: Vec::new(),
        };
        search.infer_templates();
        let maps: Vec<_> = estimator.items.iter().map(|sampled| &sampled.item).enumerate().collect();
        search.visit_children(None, &maps, tree, Some(constraints.renames));
        search
    }

    fn infer_templates(&mut self) {
        let items: Vec<_> = self.estimator.items.iter().map(|sampled| &sampled.item).collect();
        let layout = self.constraints.layout;
        for (role, key_name) in [("partition_key", &layout.partition_key), ("sort_key", &layout.sort_key)] {
            let is_field = |name: &str| {
                !layout.primary_key_names.iter().any(|key| key == name) && !looks_like_index_key(name)
            };
            if let Some(key_name) = key_name
                && let Some(template) = infer_template(&items, key_name, is_field)
                && !template.part_names.is_empty()
            {
                let is_identifier = key_name.starts_with(|c: char| c.is_ascii_alphabetic())
                    && key_name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let key_name = if is_identifier { key_name.clone() } else { format!("{key_name:?}") };
                self.templates.push(format!("{role}({key_name} = {:?})", template.text));
                self.part_names.extend(template.part_names);
            }
        }
    }

    /// Visits the attributes of `maps`, which are the items or the maps in `parent`, with their item indexes.
    fn visit_children(
        &mut self,
        parent: Option<&Attribute<'a>>,
        maps: &[(usize, &'a Item)],
        tree: &'a AttributeTree,
        renames: Option<&Rules>,
    ) {
        let mut occurrences_by_name: HashMap<Option<&str>, Vec<Occurrence<'a>>> = HashMap::new();
        for &(item_index, map) in maps {
            for (name, value) in map {
                let field_name = tree.fields.contains_key(name.as_str()).then_some(name.as_str());
                occurrences_by_name.entry(field_name).or_default().push(Occurrence { item_index, value });
            }
        }
        for (name, child_tree) in tree.iter_children() {
            let Some(occurrences) = occurrences_by_name.remove(&name) else { continue };
            // Dynamic top-level names have no field, and no projection can name them.
            let Some(top_level_name) = parent.map(|parent| parent.top_level_name).or(name) else { continue };
            let attribute = Attribute {
                path: parent.map_or(&Pattern::default(), |parent| &parent.path).join(name),
                top_level_name,
                name,
                depth: parent.map_or(1, |parent| parent.depth + 1),
                is_always_present: occurrences.len() == maps.len(),
                occurrences,
            };
            // No rule has an empty name, so looking one up returns the wildcard rules.
            self.visit_attribute(
                &attribute,
                child_tree,
                renames.and_then(|rules| rules.get(name.unwrap_or(""))),
            );
        }
    }

    fn visit_attribute(
        &mut self,
        attribute: &Attribute<'a>,
        tree: &'a AttributeTree,
        renames: Option<&Rules>,
    ) {
        let first_descendant_index = self.candidates.len();
        let mut maps = Vec::new();
        for occurrence in &attribute.occurrences {
            collect_maps(occurrence.value, &mut |map| maps.push((occurrence.item_index, map)));
        }
        // A kept attribute is one that filters or other programs use, so its contents are kept too.
        if attribute.depth > 1 || !self.constraints.fixed_names.contains(attribute.top_level_name) {
            self.visit_children(Some(attribute), &maps, tree, renames);
        }

        let is_field = attribute.name.is_some_and(|name| match attribute.depth {
            1 => !self.constraints.fixed_names.contains(name) && !looks_like_index_key(name),
            _ => !looks_like_dynamic_key(name),
        });
        let mut technique = None;
        if is_field {
            technique = self.select_value_option(attribute, first_descendant_index);
            // The derive omits `None` without any attribute.
            self.recommend(
                attribute.measure_omission(Technique::OmitNull, None, |value| *value == Value::Null),
            );
        }
        if let (Some(name), Some(new_name)) = (attribute.name, renames.and_then(Rules::new_name)) {
            let is_stored = |value: &Value| match technique {
                Some(Technique::KeyOnly) => false,
                Some(Technique::SkipDefault) => !is_default(value),
                _ => !is_field || *value != Value::Null,
            };
            let saved_bytes = name.len() as isize - new_name.len() as isize;
            let stored = attribute.occurrences.iter().filter(|occurrence| is_stored(occurrence.value));
            let savings = stored.map(|occurrence| (occurrence.item_index, saved_bytes)).collect();
            let arguments = format!("rename = {new_name:?}");
            self.recommend(attribute.create_candidate(Technique::ShortName, Some(&arguments), savings));
        }
    }

    fn recommend(&mut self, candidate: Option<Candidate<'a>>) {
        self.candidates.extend(candidate.map(|candidate| Candidate { is_recommended: true, ..candidate }));
    }

    /// Adds the mutually exclusive options for the value of `attribute`. Recommends the best one, if it saves
    /// more than the recommended options for its contents, which start at `first_descendant_index`.
    fn select_value_option(
        &mut self,
        attribute: &Attribute<'a>,
        first_descendant_index: usize,
    ) -> Option<Technique> {
        let descendants = &self.candidates[first_descendant_index..];
        let recommended_descendants = descendants.iter().filter(|candidate| candidate.is_recommended);
        let mut best_share: f64 =
            recommended_descendants.map(|other| self.estimator.compute_saved_share(other)).sum();
        let mut best_index = None;
        let mut options = self.measure_value_options(attribute);
        // The options are in order of preference, so each must be clearly better than the previous ones.
        for (index, option) in options.iter().enumerate() {
            let share = self.estimator.compute_saved_share(option);
            if share >= best_share + MIN_SAVED_SHARE {
                best_share = share;
                best_index = Some(index);
            }
        }
        let mut technique = None;
        if let Some(index) = best_index {
            options[index].is_recommended = true;
            technique = Some(options[index].technique);
            // An omitted default has no contents, so it is compatible with their options.
            if technique != Some(Technique::SkipDefault) {
                self.candidates[first_descendant_index..]
                    .iter_mut()
                    .for_each(|other| other.is_recommended = false);
            }
        }
        self.candidates.extend(options);
        technique
    }

    fn measure_value_options(&mut self, attribute: &Attribute<'a>) -> Vec<Candidate<'a>> {
        if attribute.depth == 1 && self.part_names.contains(attribute.top_level_name) {
            // An index that names an attribute in its projection needs it to be stored.
            if self.constraints.layout.iter_included_names().any(|name| name == attribute.top_level_name) {
                return Vec::new();
            }
            return Vec::from_iter(
                attribute.measure_omission(Technique::KeyOnly, Some("key_only"), |_| true),
            );
        }
        if attribute.depth == 1 && self.is_copied_into_key(attribute) {
            return Vec::new();
        }
        let mut options = Vec::new();
        let first_tag = attribute.occurrences[0].value.tag();
        // Where an absent attribute or `NULL` is possible, the default is `None` and not one of these values.
        if attribute.is_always_present
            && attribute.occurrences.iter().all(|other| other.value.tag() == first_tag)
        {
            options.extend(attribute.measure_omission(
                Technique::SkipDefault,
                Some("skip_default"),
                is_default,
            ));
        }
        options.extend(attribute.measure_encoding(Technique::BinaryUuid, "binary", |value| {
            is_uuid(value.as_str()?).then_some(UUID_BYTES)
        }));
        let is_timestamp = |value: &Value| value.as_str().and_then(calendar::parse_timestamp).is_some();
        let arguments = if attribute.iter_non_null().all(|occurrence| is_timestamp(occurrence.value)) {
            "epoch_millis, accept(timestamp)"
        } else {
            "epoch_millis"
        };
        options.extend(attribute.measure_encoding(Technique::EpochMillis, arguments, |value| {
            Some(Number::from(parse_epoch_millis(value.as_str()?)?).size())
        }));
        if attribute.depth <= MAX_COMPRESSION_DEPTH {
            options.extend(self.measure_compression(attribute));
        }
        options
    }

    /// Returns whether most values of `attribute` are also a segment of a key. A template uses the stored
    /// text of its parts, so another encoding would change that key.
    fn is_copied_into_key(&self, attribute: &Attribute<'_>) -> bool {
        let is_copied = |Occurrence { item_index, value }: &Occurrence<'_>| {
            let Some(text) = value.as_str().filter(|text| !text.is_empty()) else { return false };
            self.key_texts[*item_index].iter().any(|key| key.contains(text))
        };
        2 * attribute.iter_non_null().filter(is_copied).count() > attribute.iter_non_null().count()
    }

    fn measure_compression(&mut self, attribute: &Attribute<'a>) -> Vec<Candidate<'a>> {
        let value_bytes: usize = attribute.iter_non_null().map(|other| compute_value_size(other.value)).sum();
        let share = value_bytes as f64 / self.estimator.get_baseline(false).bytes;
        if share < MIN_SAVED_SHARE {
            return Vec::new();
        }
        let create_sample = |Occurrence { item_index, value }: Occurrence<'_>| TrainingSample {
            value: value.clone(),
            is_for_training: self.estimator.items[item_index].is_for_training,
        };
        let mut samples: Vec<_> = attribute.iter_non_null().map(create_sample).collect();
        let field_order = training::normalize_samples(&mut samples);
        let is_binary =
            matches!(attribute.iter_non_null().next(), Some(Occurrence { value: Value::B(_), .. }));
        let prefix = if is_binary { "binary, " } else { "" };
        let measure = |technique, dictionary: Option<&Dictionary>| {
            let mut sizes = samples.iter().map(|sample| sample.compute_stored_size(dictionary).ok());
            attribute.measure_encoding(technique, &format!("{prefix}compress"), |_| sizes.next()?)
        };
        let mut options = Vec::from_iter(measure(Technique::Compress, None));
        // Training fails on too few values, and then a dictionary is not an option.
        if share >= MIN_DICTIONARY_SHARE
            && let Ok(dictionary_file) = training::train_dictionary(&samples, DEFAULT_DICTIONARY_BYTES)
            && let Ok(dictionary) = Dictionary::new(dictionary_file)
            && let Some(mut option) = measure(Technique::CompressWithDictionary, Some(&dictionary))
        {
            let file_name = self.allocate_file_name(&attribute.path);
            option.arguments = Some(format!("{prefix}compress(dictionaries({file_name:?}))"));
            option.dictionary = Some(DictionaryAdvice {
                path: attribute.path.to_string(),
                file_name,
                field_order: field_order.list_paths(),
            });
            options.push(option);
        }
        options
    }

    /// Returns a unique name for the dictionary of `path`, which contains no special characters.
    fn allocate_file_name(&mut self, path: &Pattern) -> String {
        let words = format!("{} {path}", self.entity.unwrap_or_default()).to_snake_case();
        let stem = if words.is_empty() { "attribute".to_owned() } else { words.chars().take(60).collect() };
        let count = self.file_stem_counts.entry(stem.clone()).or_default();
        *count += 1;
        if *count == 1 { format!("{stem}.dict") } else { format!("{stem}-{count}.dict") }
    }
}

impl Candidate<'_> {
    pub fn is_trained(&self) -> bool {
        self.technique == Technique::CompressWithDictionary
    }
}

/// Returns the strings of `item` that may be keys of the table or of an index.
fn list_key_texts<'a>(item: &'a Item, constraints: &Constraints<'_>) -> Vec<&'a str> {
    let keys =
        item.iter().filter(|(name, _)| constraints.fixed_names.contains(*name) || looks_like_index_key(name));
    let texts = keys.filter_map(|(_, value)| value.as_str()).filter(|text| text.len() <= PARTITION_KEY_BYTES);
    texts.take(MAX_KEYS_PER_ITEM).collect()
}

/// Returns whether `value` is the `Default` of the Rust type that usually stores it.
fn is_default(value: &Value) -> bool {
    match value {
        Value::S(text) => text.is_empty(),
        Value::N(_) => value.as_u64() == Some(0),
        Value::Bool(flag) => !flag,
        Value::L(list) => list.is_empty(),
        Value::M(map) => map.is_empty(),
        _ => false,
    }
}

/// Matches only the lowercase, hyphenated form, which is the one that `Uuid` reproduces.
fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
}

/// Parses an RFC 3339 time in UTC. Another offset would be lost in a number.
fn parse_epoch_millis(text: &str) -> Option<i64> {
    let text =
        text.strip_suffix('Z').or_else(|| text.strip_suffix("+00:00")).filter(|text| text.len() < 30)?;
    let (whole_seconds, fraction) = text.split_once('.').unwrap_or((text, ""));
    let (seconds, nanos) = calendar::parse_timestamp(&format!("{whole_seconds}.{fraction:0<9}Z"))?;
    Some(seconds * 1000 + i64::from(nanos / 1_000_000))
}
