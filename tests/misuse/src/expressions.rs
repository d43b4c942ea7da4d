use dynojson::Dyno;

#[derive(Dyno)]
struct Order {
    city: String,
    paid: bool,
}

fn use_types() {
    let _ = Order::fields().city().eq(true);
    //~ this field has type `String`, not `bool`
    let _ = Order::fields().paid().add(true);
    //~ `add`
}
