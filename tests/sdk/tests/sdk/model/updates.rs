//! Generates an update together with the change of the Rust value that it must agree with.

use dynojson::Dyno;
use dynojson::expr::Update;
use fastrand::Rng;

use super::entities::*;

/// Reads the value before the update, and changes the value after it. `None` means that the operation
/// is invalid in Rust, as an overflow or an index out of range is.
type Apply = Box<dyn Fn(&Account, &mut Account) -> Option<()>>;

pub struct Mutation {
    pub update: Update<Account>,
    pub apply: Apply,
    pub description: String,
    /// The name of the top-level field that changes.
    field_name: &'static str,
}

fn generate_single_mutation(rng: &mut Rng) -> Mutation {
    let f = Account::fields();
    let v = generate_account(rng, 0);
    let (word, score, level, index) =
        (generate_word(rng), generate_score(rng), generate_level(rng), rng.usize(..3));
    let amount = pick(rng, &[1, 3, 10]);
    let operands = format!("{word:?}, {score}, {level}, {index}, {amount}, {v:?}");

    // The expression after `=>` is the new value of the field.
    macro_rules! assign {
        ($field:ident, $update:expr, $old:pat => $value:expr) => {
            Mutation {
                description: format!("{} with {operands}", stringify!($update)),
                update: $update,
                apply: Box::new(move |$old, new| {
                    new.$field = $value;
                    Some(())
                }),
                field_name: stringify!($field),
            }
        };
    }
    // The expression after `=>` changes the field in place.
    macro_rules! modify {
        ($field:ident, $update:expr => $change:expr) => {
            assign!($field, $update, old => {
                let mut $field = old.$field.clone();
                $change;
                $field
            })
        };
    }
    macro_rules! set_any {
        ($($field:ident)*) => {{
            let selected = pick(rng, &[$(stringify!($field)),*]);
            match selected {
                $(stringify!($field) => assign!($field, f.$field().set(&v.$field), _ => Clone::clone(&v.$field)),)*
                _ => unreachable!(),
            }
        }};
    }

    match rng.u8(..58) {
        0 => assign!(count, f.count().add(amount), a => a.count.checked_add(amount)?),
        1 => assign!(count, f.count().set(f.count().minus(amount)), a => a.count.checked_sub(amount)?),
        2 => assign!(count, f.count().set(f.retries()), a => a.retries),
        3 => {
            assign!(count, f.count().set(f.count().minus(f.version())), a => a.count.checked_sub(a.version)?)
        }
        4 => assign!(version, f.version().add(amount), a => a.version.checked_add(amount)?),
        5 => assign!(version, f.version().subtract(amount), a => a.version.checked_sub(amount)?),
        6 => assign!(retries, f.retries().subtract(amount), a => a.retries.checked_sub(amount)?),
        7 => assign!(retries, f.retries().set(f.version().plus(amount)), a => a.version.checked_add(amount)?),
        8 => assign!(quota, f.quota().subtract(amount), a => a.quota.checked_sub(amount)?),
        9 => assign!(quota, f.quota().add(amount), a => a.quota.checked_add(amount)?),
        10 => assign!(level, f.level().add(level), a => Some(a.level.unwrap_or(0).checked_add(level)?)),
        11 => assign!(limit, f.limit().add(level), a => Some(a.limit?.checked_add(level)?)),
        12 => assign!(level, f.level().remove(), _ => None),
        13 => assign!(limit, f.limit().remove(), _ => None),
        14 => assign!(price, f.price().add(v.price), a => a.price + v.price),
        15 => assign!(price, f.price().set(f.price().minus(f.fee())), a => a.price - a.fee),
        16 => assign!(fee, f.fee().subtract(v.fee), a => a.fee - v.fee),
        17 => assign!(ratio, f.ratio().add(v.ratio), a => a.ratio + v.ratio),
        18 => assign!(name, f.name().set(f.home().street()), a => a.home.clone()?.street),
        19 => modify!(tags, f.tags().insert([&word]) => tags.insert(word.clone())),
        20 => modify!(tags, f.tags().delete([&word]) => tags.remove(&word)),
        21 => modify!(codes, f.codes().insert([score]) => codes.insert(score)),
        22 => modify!(codes, f.codes().delete([score]) => codes.remove(&score)),
        23 => modify!(scores, f.scores().append([score]) => scores.push(score)),
        24 => modify!(scores, f.scores().prepend([score]) => scores.insert(0, score)),
        25 => modify!(scores, f.scores().at(index).set(score) => *scores.get_mut(index)? = score),
        26 => modify!(scores, f.scores().at(index).add(score) => *scores.get_mut(index)? += score),
        27 => {
            modify!(scores, f.scores().remove_at(index) => (index < scores.len()).then(|| scores.remove(index)))
        }
        28 => modify!(labels, f.labels().entry(&word).set(amount) => labels.insert(word.clone(), amount)),
        29 => modify!(labels, f.labels().remove_entry(&word) => labels.remove(&word)),
        30 => modify!(labels, f.labels().entry(&word).add(amount) => {
            let entry = labels.entry(word.clone()).or_default();
            *entry = entry.checked_add(amount)?;
        }),
        31 => modify!(home, f.home().street().set(&word) => home.as_mut()?.street = word.clone()),
        32 => modify!(home, f.home().rooms().set(amount) => home.as_mut()?.rooms = amount),
        33 => modify!(home, f.home().rooms().add(amount) => {
            let rooms = &mut home.as_mut()?.rooms;
            *rooms = rooms.checked_add(amount)?;
        }),
        34 => modify!(audit, f.audit().editor().set(&word) => audit.as_mut()?.editor = word.clone()),
        35 => modify!(audit, f.audit().revision().subtract(amount) => {
            let revision = &mut audit.as_mut()?.revision;
            *revision = revision.checked_sub(amount)?;
        }),
        36 => assign!(weight, f.weight().subtract(amount), a => a.weight.checked_sub(amount)?),
        37 => assign!(credit, f.credit().add(amount), a => a.credit.checked_add(amount)?),
        38 => assign!(biography, f.biography().remove(), _ => None),
        _ => set_any! {
            priority email count version retries quota level limit deadline price fee ratio name note created
            expires visited digest tags codes scores status home weight credit seen biography former_homes
        },
    }
}

/// Generates one update of one or two different fields.
pub fn generate_mutation(rng: &mut Rng) -> Mutation {
    let (first, second) = (generate_single_mutation(rng), generate_single_mutation(rng));
    if rng.bool() || first.field_name == second.field_name {
        return first;
    }
    Mutation {
        update: first.update.and(second.update),
        apply: Box::new(move |old, new| (first.apply)(old, new).and((second.apply)(old, new))),
        description: format!("{}\nand {}", first.description, second.description),
        field_name: first.field_name,
    }
}
