use dynojson::Dyno;

#[derive(Dyno)]
#[dyno(partition_key(pk = "A#{id}#{code}"), sort_key(sk = "{name}", case = "lower"))]
struct Keys {
    #[dyno(key_only, index(by_id, partition_key))]
    //~ this field is itself a key attribute, which DynamoDB requires; remove `key_only`
    id: u32,
    #[dyno(compress)]
    //~ a key uses this field; remove `compress`
    code: String,
    #[dyno(key_only)]
    //~ only from a template of the primary key that has no `case`; remove `key_only`
    name: String,
    #[dyno(accept(key_only))]
    //~ only from a template of the primary key
    unused: String,
    #[dyno(ttl, skip_default)]
    //~ DynamoDB reads the TTL attribute; remove `skip_default`
    expires: u64,
    #[dyno(version, skip_default)]
    //~ every update tests the `version` attribute; remove `skip_default`
    version: u64,
    #[dyno(skip_default, accept(skip_default))]
    //~ the field both writes and accepts this form
    both: u8,
    #[serde(default)]
    #[dyno(skip_default = 3)]
    //~ `#[serde(default)]` already gives this field a default
    retries: u8,
    #[dyno(compress(level = 3))]
    //~ expected a list of files, as in `dictionaries("v2.dict", "v1.dict")`
    text: String,
}

#[derive(Dyno)]
struct Newtype(#[dyno(compress)] String);
//~ this field is not stored under an attribute name; remove `compress`

#[derive(Dyno)]
struct WithoutFeature {
    #[dyno(compress)]
    //~ `compress` requires dynojson's feature `zstd`
    text: String,
}
