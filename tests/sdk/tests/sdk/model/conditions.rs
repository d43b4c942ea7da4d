//! Generates a condition together with the Rust predicate that it must agree with.

use std::fmt::Debug;

use dynojson::Dyno;
use dynojson::expr::{Condition, Field};
use fastrand::Rng;

use super::entities::*;

pub struct Predicate {
    pub condition: Condition<Account>,
    pub evaluate: Box<dyn Fn(&Account) -> bool>,
    pub description: String,
}

impl Predicate {
    fn new(
        description: String,
        condition: Condition<Account>,
        evaluate: impl Fn(&Account) -> bool + 'static,
    ) -> Predicate {
        Predicate { condition, evaluate: Box::new(evaluate), description }
    }
}

/// Returns a field's value, or `None` if the path leads through an absent struct, element or entry.
type Getter<T> = fn(&Account) -> Option<T>;

fn generate_equality<T: Clone + Debug + PartialEq + 'static, K>(
    rng: &mut Rng,
    field: Field<Account, T, K>,
    get: Getter<T>,
    generate: fn(&mut Rng) -> T,
) -> Predicate {
    let values: Vec<T> = generate_collection(rng, generate);
    let description = format!("{} in {values:?}", field.path());
    let condition = match &values[..] {
        [value] => field.eq(value.clone()),
        _ => field.is_in(values.clone()),
    };
    Predicate::new(description, condition, move |account| get(account).is_some_and(|v| values.contains(&v)))
}

/// `get` and `generate` must never return a `T` that is `None`.
fn generate_comparison<T: Clone + Debug + PartialOrd + 'static, K>(
    rng: &mut Rng,
    field: Field<Account, T, K>,
    get: Getter<T>,
    generate: fn(&mut Rng) -> T,
) -> Predicate {
    let (mut low, mut high) = (generate(rng), generate(rng));
    if low > high {
        (low, high) = (high, low);
    }
    let (name, condition, test): (_, _, fn(&T, &T, &T) -> bool) = match rng.u8(..7) {
        0 => ("lt high", field.lt(high.clone()), |value, _, high| value < high),
        1 => ("le low", field.le(low.clone()), |value, low, _| value <= low),
        2 => ("gt low", field.gt(low.clone()), |value, low, _| value > low),
        3 => ("ge high", field.ge(high.clone()), |value, _, high| value >= high),
        4 => ("between", field.between(low.clone(), high.clone()), |v, low, high| low <= v && v <= high),
        _ => return generate_equality(rng, field, get, generate),
    };
    let description = format!("{} {name} ({low:?}, {high:?})", field.path());
    Predicate::new(description, condition, move |account| get(account).is_some_and(|v| test(&v, &low, &high)))
}

fn generate_leaf(rng: &mut Rng) -> Predicate {
    let f = Account::fields();
    let (word, text, score, size) =
        (generate_word(rng), generate_text(rng), generate_score(rng), rng.usize(..3));
    let operands = format!("{word:?}, {text:?}, {score}, {size}");

    macro_rules! pair {
        ($condition:expr, $evaluate:expr) => {
            Predicate::new(format!("{} with {operands}", stringify!($condition)), $condition, $evaluate)
        };
    }
    macro_rules! compare {
        ($field:ident, $generate:expr) => {
            generate_comparison(rng, f.$field(), |a| Some(Clone::clone(&a.$field)), $generate)
        };
    }
    macro_rules! equal {
        ($field:ident, $generate:expr) => {
            generate_equality(rng, f.$field(), |a| Some(Clone::clone(&a.$field)), $generate)
        };
    }
    macro_rules! compare_option {
        ($field:ident, $generate:expr) => {
            match rng.u8(..4) {
                0 => equal!($field, |rng| generate_option(rng, $generate)),
                1 => pair!(f.$field().is_none(), |a| a.$field.is_none()),
                _ => generate_comparison(
                    rng,
                    f.$field(),
                    |a| Clone::clone(&a.$field).map(Some),
                    |rng| Some($generate(rng)),
                ),
            }
        };
    }

    match rng.u8(..53) {
        0 => compare!(count, generate_count),
        1 => compare!(version, generate_count),
        2 => compare!(retries, generate_count),
        3 => compare!(quota, generate_count),
        4 => compare!(price, generate_price),
        5 => compare!(fee, generate_price),
        6 => compare!(ratio, generate_ratio),
        7 => compare!(name, generate_text),
        8 => compare!(email, generate_text),
        9 => compare!(created, generate_instant),
        10 => compare!(digest, generate_bytes),
        11 => compare_option!(level, generate_level),
        12 => compare_option!(limit, generate_level),
        13 => compare_option!(deadline, generate_level),
        14 => compare_option!(note, generate_text),
        15 => compare_option!(expires, generate_instant),
        16 => equal!(visited, |rng| generate_option(rng, generate_instant)),
        17 => equal!(status, generate_status),
        18 => equal!(tags, |rng| generate_collection(rng, generate_word)),
        19 => equal!(codes, |rng| generate_collection(rng, generate_score)),
        20 => equal!(scores, |rng| generate_collection(rng, generate_score)),
        21 => equal!(home, |rng| generate_option(rng, generate_home)),
        22 => generate_comparison(rng, f.home().rooms(), |a| Some(a.home.as_ref()?.rooms), generate_count),
        23 => generate_comparison(rng, f.home().street(), |a| Some(a.home.clone()?.street), generate_text),
        24 => generate_comparison(
            rng,
            f.audit().revision(),
            |a| Some(a.audit.as_ref()?.revision),
            generate_count,
        ),
        25 => generate_comparison(rng, f.scores().at(1), |a| a.scores.get(1).copied(), generate_score),
        26 => generate_comparison(
            rng,
            f.labels().entry("c.d"),
            |a| a.labels.get("c.d").copied(),
            generate_count,
        ),
        27 => pair!(f.tags().contains(&word), move |a| a.tags.contains(&word)),
        28 => pair!(f.codes().contains(score), move |a| a.codes.contains(&score)),
        29 => pair!(f.scores().contains(score), move |a| a.scores.contains(&score)),
        30 => pair!(f.name().begins_with(&text), move |a| a.name.starts_with(&text)),
        31 => pair!(f.email().begins_with(&text), move |a| a.email.starts_with(&text)),
        32 => {
            pair!(f.note().contains_text(&text), move |a| a.note.as_ref().is_some_and(|n| n.contains(&text)))
        }
        33 => pair!(f.tags().size().gt(size), move |a| a.tags.len() > size),
        34 => pair!(f.codes().size().eq(size), move |a| a.codes.len() == size),
        35 => pair!(f.scores().size().lt(size), move |a| a.scores.len() < size),
        36 => pair!(f.digest().size().ge(size), move |a| a.digest.len() >= size),
        37 => pair!(f.home().is_some(), |a| a.home.is_some()),
        38 => pair!(f.version().eq(f.retries()), |a| a.version == a.retries),
        39 => pair!(f.count().lt(f.version()), |a| a.count < a.version),
        40 => pair!(f.level().eq(f.limit()), |a| a.level == a.limit),
        41 => pair!(f.level().le(f.limit()), |a| a.level.zip(a.limit).is_some_and(|(l, r)| l <= r)),
        42 => pair!(f.price().gt(f.fee()), |a| a.price > a.fee),
        43 => pair!(f.name().ne(f.email()), |a| a.name != a.email),
        44 => {
            pair!(f.home().rooms().ge(f.retries()), |a| a.home.as_ref().is_some_and(|h| h.rooms >= a.retries))
        }
        45 => pair!(f.count().ne(f.version()), |a| a.count != a.version),
        46 => pair!(f.audit().is_none(), |a| a.audit.is_none()),
        47 => compare!(weight, generate_count),
        48 => compare!(credit, generate_count),
        49 => compare_option!(seen, generate_millisecond_instant),
        50 => pair!(f.biography().is_some(), |a| a.biography.is_some()),
        51 => pair!(f.weight().gt(f.credit()), |a| a.weight > a.credit),
        _ => pair!(f.codes().is_none(), |a| a.codes.is_empty()),
    }
}

/// Generates a tree of `and`, `or` and `!` with at most `depth` levels of operators.
pub fn generate_predicate(rng: &mut Rng, depth: u8) -> Predicate {
    let operator = rng.u8(..5);
    if depth == 0 || operator > 2 {
        return generate_leaf(rng);
    }
    let Predicate { condition, evaluate, description } = generate_predicate(rng, depth - 1);
    if operator == 0 {
        return Predicate::new(format!("!({description})"), !condition, move |a| !evaluate(a));
    }
    let right = generate_predicate(rng, depth - 1);
    if operator == 1 {
        let description = format!("({description}) and ({})", right.description);
        Predicate::new(description, condition.and(right.condition), move |a| {
            evaluate(a) && (right.evaluate)(a)
        })
    } else {
        let description = format!("({description}) or ({})", right.description);
        Predicate::new(description, condition.or(right.condition), move |a| {
            evaluate(a) || (right.evaluate)(a)
        })
    }
}
