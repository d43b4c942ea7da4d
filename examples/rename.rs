//! Renames an attribute on stored items in two releases, readers first.

use dynojson::Dyno;

/// The first release can read the new name, but still writes the old one.
#[derive(Dyno, Debug)]
#[serde(rename_all = "camelCase")]
struct ReaderFirst {
    #[dyno(alias = "addr")]
    shipping_address: String,
}

/// The second release writes the new name. Deploy it after every reader runs the first release.
#[derive(Dyno, Debug)]
#[serde(rename_all = "camelCase")]
struct Renamed {
    #[dyno(rename = "addr")]
    shipping_address: String,
}

fn main() -> dynojson::Result<()> {
    let old = dynojson::to_string(&ReaderFirst { shipping_address: "Berlin".into() })?;
    let new = dynojson::to_string(&Renamed { shipping_address: "Berlin".into() })?;
    for stored in [&old, &new] {
        println!("{stored}");
        println!("  {:?}", dynojson::from_str::<ReaderFirst>(stored)?);
        println!("  {:?}", dynojson::from_str::<Renamed>(stored)?);
    }

    let migrated = dynojson::to_string(&dynojson::from_str::<Renamed>(&old)?)?;
    assert_eq!(migrated, new);
    println!("\nWriting an old item back migrates it, and saves {} bytes.", Renamed::SIZE.saved);
    print!("{}", Renamed::stored_names());
    Ok(())
}
