use dynojson::Dyno;

#[derive(Dyno)]
struct FieldKeys {
    #[dyno(partition_key)]
    //~ `flag` is not stored as S, N or B, which a key must be; use `binary` for bytes, or compute the key with a function
    flag: bool,
    #[dyno(sort_key)]
    //~ `maybe` is an `Option`, but a primary key is required; only an index can be sparse
    maybe: Option<String>,
}

#[derive(Dyno)]
#[serde(untagged)]
enum Id {
    Number(u32),
    Text(String),
}

#[derive(Dyno)]
#[dyno(partition_key(pk = "A#{id}"), sort_key(sk = "B#{name:04}"))]
//~ `id` is an untagged enum, so two values could produce the same key; compute the key with a function
//~ `name` is a string, and only a number can be padded
struct TemplateKeys {
    id: Id,
    name: String,
}

#[derive(Dyno)]
#[dyno(partition_key(pk = "{a}{b}"))]
//~ no separator between `a` and `b`; insert one, such as `#`
struct MissingSeparator {
    a: u8,
    b: u8,
}

#[derive(Dyno)]
#[dyno(partition_key(pk = "A#{absent}"))]
//~ unknown field `absent`; a key refers to fields by their Rust names
struct UnknownField {
    a: u8,
}

#[derive(Dyno)]
#[dyno(partition_key(a, b))]
//~ too many attributes for a key of the table
struct MultiAttributeTableKey {
    a: u8,
    b: u8,
}

#[derive(Dyno)]
struct RepeatedSortKey {
    #[dyno(index(inbox, partition_key))]
    a: u8,
    #[dyno(index(inbox, sort_key))]
    b: u8,
    #[dyno(index(inbox, sort_key))]
    //~ as in `index(name, sort_key(first, second))`
    c: u8,
}

#[derive(Dyno)]
#[dyno(index(inbox, partition_key(a), projection(absent)))]
//~ unknown field `absent`
struct UnknownProjectedField {
    a: u8,
}

#[derive(Dyno)]
#[dyno(partition_key(pk = "{a}_{b}", separator = '#'))]
//~ `a` is not followed by the separator '#'
struct OtherSeparator {
    a: u8,
    b: u8,
}
