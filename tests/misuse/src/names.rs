use dynojson::Dyno;

#[derive(Dyno)]
#[dyno(reserved("old"))]
#[serde(tag = "type")]
struct Collisions {
    #[dyno(rename = "n")]
    name: String,
    #[dyno(rename = "n")]
    //~ the field `note` uses the name "n", which the field `name` already uses; choose an unused name, such as `#[dyno(rename = "n2")]`
    note: String,
    #[dyno(alias = "name")]
    //~ the field `title` uses the name "name", which the field `name` already uses; choose an unused name, such as `#[dyno(rename = "name2")]`
    title: String,
    #[dyno(rename = "old")]
    //~ the field `age` uses the name "old", which `reserved` already uses; choose an unused name, such as `#[dyno(rename = "old2")]`
    age: u8,
    #[dyno(rename = "type")]
    //~ the field `kind` uses the name "type", which the tag already uses; choose an unused name, such as `#[dyno(rename = "type2")]`
    kind: u8,
    #[dyno(rename = "")]
    //~ an attribute name must be 1 to 65,535 bytes long
    empty: u8,
}

#[derive(Dyno)]
#[dyno(shorten)]
struct Shortened {
    shipping_address: String,
    #[dyno(alias = "sa21")]
    //~ the field `other` uses the name "sa21", which the field `shipping_address` already uses; choose an unused name, such as `#[dyno(rename = "sa212")]`
    other: String,
}

#[derive(Dyno)]
enum Variants {
    #[dyno(rename = "B")]
    A,
    B,
    //~ the variant `B` uses the name "B", which the variant `A` already uses; choose an unused name, such as `#[dyno(rename = "B2")]`
}
