use dynojson::Dyno;

#[derive(Dyno)]
#[dyno(tag(type = "issue", alias = "Ticket"))]
struct Issue {
    id: u8,
}

#[derive(Dyno)]
#[serde(tag = "type")]
enum Mismatched {
    Issue(Issue),
    //~ the enum writes the tag "Issue" for `Issue`, but its struct is tagged "issue"; rename the variant to that, and add `alias = "Issue"` to the struct's `tag`
    Boxed(Box<Issue>),
    //~ the enum writes the tag "Boxed" for `Boxed`, but its struct is tagged "issue"
    #[dyno(rename = "i", alias = "issue")]
    Renamed(Issue),
    //~ the enum writes the tag "i" for `Renamed`, but its struct is tagged "issue"
    Ticket(Issue),
}
