use dynojson::Dyno;

#[derive(Dyno)]
struct Scale {
    #[dyno(scale = 2)]
    //~ only a field with `number` has a scale; remove `scale`
    plain: String,
    #[dyno(ttl, scale = 2)]
    //~ only a field with `number` has a scale; remove `scale`
    expires: u64,
    #[dyno(number, scale = 38)]
    //~ `scale` must be at most 37
    large: String,
    #[dyno(number, scale)]
    //~ expected a value, as in `scale = 2`
    missing: String,
    #[dyno(number, scale = 2, scale = 3)]
    //~ duplicate attribute `scale`; remove one
    duplicate: String,
}

#[derive(Dyno)]
struct Accept {
    #[dyno(accept)]
    //~ `accept` lists encodings, as in `accept(number)`
    missing: String,
    #[dyno(accept(text))]
    //~ expected `set`, `binary`, `number`, `ttl`, `timestamp`, `epoch_millis`, `compress`, `skip_default` or `key_only`
    unknown: String,
    #[dyno(number, accept(number))]
    //~ the field already writes this encoding; remove `accept`
    number: String,
    #[dyno(set, accept(set))]
    //~ the field already writes this encoding; remove `accept`
    set: Vec<String>,
    #[serde(with = "dynojson::ttl")]
    #[dyno(accept(ttl))]
    //~ the field already writes this encoding; remove `accept`
    expires: u64,
    #[dyno(accept(number), migrated)]
    //~ `migrated` states that no item has another form; remove `accept`
    migrated: String,
}

#[derive(Dyno)]
#[dyno(accept(number))]
//~ `accept` belongs on a field
struct Migrated {
    #[dyno(migrated = true)]
    //~ unexpected token after `migrated`
    with_value: String,
    #[serde(skip)]
    #[dyno(migrated)]
    //~ this field is never stored; remove `migrated`
    skipped: String,
}

#[derive(Dyno)]
enum Variants {
    #[dyno(migrated)]
    //~ `migrated` belongs on the type
    Unit,
}

#[derive(Dyno)]
#[dyno(tag(type = "order", kind = "sale"))]
//~ a type can have only one tag
struct TwoTags {
    id: u8,
}
