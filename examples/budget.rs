//! Checks at compile time that every value of a type fits in one write unit.

use dynojson::Dyno;

// Raise `max_len` on `bio` to 900, and this no longer compiles.
#[derive(Dyno)]
#[dyno(budget = "1 KB")]
struct Profile {
    #[dyno(max_len = 36)]
    id: String,
    #[dyno(max_len = 700)]
    bio: Option<String>,
    #[dyno(set, max_items = 10, max_len = 20)]
    interests: Vec<String>,
    followers: u32,
}

fn main() -> dynojson::Result<()> {
    const SIZE: dynojson::Size = Profile::SIZE;
    println!("A profile is {} to {} bytes.", SIZE.min, SIZE.max.unwrap_or(usize::MAX));

    let mut profile = Profile { id: "p-7".into(), bio: None, interests: vec!["chess".into()], followers: 12 };
    println!("This profile is {} bytes.", dynojson::item_size(&profile)?);

    // Serialization enforces the declared bounds.
    profile.interests.push("the history of the Hanseatic League".into());
    if let Err(error) = dynojson::to_string(&profile) {
        println!("Rejected before any request: {error}");
    }
    Ok(())
}
