use dynojson::Dyno;

#[derive(Dyno)]
//~ cannot read a `String`
struct Encodings {
    #[dyno(timestamp)]
    //~ `String` is not an instant
    at: String,
    //~ does not apply to `String`
    //~ cannot read a `String`
}

#[derive(Dyno)]
struct Rest {
    #[dyno(rest)]
    others: std::collections::BTreeMap<String, String>,
    //~ a `rest` field must be a `dynojson::Item`, not `BTreeMap<String, String>`
}
