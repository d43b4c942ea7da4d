use dynojson::Dyno;

#[derive(Dyno)]
struct UnknownAttributes {
    #[dyno(max_lenght = 3)]
    //~ unknown attribute `max_lenght`; did you mean `max_len`?
    a: String,
    #[dyno(encrypted)]
    //~ unknown attribute `encrypted`; expected one of `rename`, `alias`, `set`, `binary`, `number`, `ttl`, `timestamp`, `with`, `rest`, `null`, `max_len`, `max_items`, `partition_key`, `sort_key`, `index`
    b: String,
    #[dyno(shorten)]
    //~ `shorten` belongs on the type
    c: String,
    #[dyno(flatten)]
    //~ `flatten` is serde's attribute; move it into `#[serde(…)]`
    d: String,
}

#[derive(Dyno)]
#[dyno(budget = "1 MB")]
//~ `budget` must be in bytes or kilobytes, such as "512 B" or "4 KB"
struct Malformed {
    #[dyno(max_len = "3")]
    //~ expected a value, as in `max_len = 100`
    a: String,
    #[dyno(rename)]
    //~ expected a value, as in `rename = "name"`
    b: String,
    #[dyno(set = true)]
    //~ unexpected token after `set`; remove it, or insert a comma before it
    c: Vec<u8>,
    #[dyno(set, set)]
    //~ duplicate attribute `set`; remove one
    d: Vec<u8>,
    #[dyno(binary, number)]
    //~ a field can have only one encoding; use one of `binary`, `number`, `ttl`, `timestamp`, `epoch_millis` and `with`
    e: Vec<u8>,
}

#[derive(Dyno)]
#[dyno(write_only, read_only)]
//~ `read_only` and `write_only` are mutually exclusive; remove both to read and write
struct IneffectiveAttributes {
    #[serde(skip)]
    #[dyno(rename = "a")]
    //~ this field is never stored; remove `rename`
    skipped: u8,
    #[serde(flatten)]
    #[dyno(rename = "b")]
    //~ a flattened field is not stored as one attribute; remove `rename`
    flattened: UnknownAttributes,
    #[dyno(set, with = "module")]
    //~ `with` defines the entire encoding, and can call `dynojson::set::serialize`; remove `set`
    custom: Vec<u8>,
}

#[derive(Dyno)]
struct Newtype(#[dyno(rename = "a")] u8);
//~ this field is not stored under an attribute name; remove `rename`

#[derive(Dyno, Clone)]
#[serde(into = "String")]
struct Converted {
    #[dyno(max_len = 3)]
    //~ `#[serde(into)]` stores another type; move this attribute to that type
    text: String,
}

#[derive(Dyno)]
#[dyno(budget = "1 KB")]
//~ the size of a generic type depends on its parameters; put `budget` on a newtype of each stored instantiation
struct Generic<T>(T);

#[derive(Dyno)]
#[dyno(shorten)]
//~ untagged variants are identified by their field names, which could collide under `shorten`; add a tag, or use `rename`
#[serde(untagged)]
enum Untagged {
    #[dyno(rename = "a")]
    //~ an untagged variant's name is not stored; remove this attribute
    One { field: u8 },
}

#[derive(Dyno)]
#[serde(deny_unknown_fields)]
struct ConflictingRest {
    #[dyno(rest)]
    //~ `rest` cannot determine which attributes belong to a `flatten` field; inline those fields, or remove `rest`
    //~ `rest` collects the attributes that `deny_unknown_fields` rejects; remove one of them
    one: dynojson::Item,
    #[dyno(rest)]
    //~ only one field can collect the unknown attributes; remove one `rest`
    two: dynojson::Item,
    #[serde(flatten)]
    flattened: UnknownAttributes,
}

// A type with an error has stub impls, so using it must cause no further errors.
fn use_types() {
    let _ = (UnknownAttributes::SIZE, dynojson::from_str::<Malformed>("{}").map(|value| dynojson::to_string(&value)));
}
