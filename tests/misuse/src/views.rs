use dynojson::Dyno;

#[derive(Dyno)]
struct Order {
    title: String,
}

#[derive(Dyno)]
#[dyno(view_of = Order)]
struct RenamedView {
    #[dyno(rename = "t")]
    //~ a view inherits its stored form from the entity; remove `rename`
    title: String,
}

#[derive(Dyno)]
struct VersionInKey {
    #[dyno(partition_key, version)]
    //~ every update changes the `version` field, so a key cannot use it
    version: u32,
}

#[derive(Dyno)]
struct TwoVersions {
    #[dyno(version)]
    first: u32,
    #[dyno(version)]
    //~ a type can have only one `version`
    second: u32,
}
