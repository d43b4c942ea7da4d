//! Templates reproduce the keys of ElectroDB.
//!
//! `data/electrodb.jsonl` is a scan of the items that ElectroDB 3.9.3 wrote to the emulator dynalite, for the
//! service `TaskApp`. `Task` has the default casing and pads `points`, and `User` has `casing: "upper"`.

use dynojson::expr::{Expressions, KeyCondition, Keyed};
use dynojson::{Dyno, Item, Value};

#[derive(Dyno, Clone, Debug)]
#[serde(rename_all = "camelCase")]
#[dyno(separator = '#', case = "lower", tag(__edb_e__ = "Task"))]
#[dyno(partition_key(pk = "$TaskApp#projectId_{project_id}"), sort_key(sk = "$Task_1#taskId_{task_id}"))]
#[dyno(index(
    assigned,
    name = "gsi1",
    partition_key(gsi1pk = "$TaskApp#owner_{owner}"),
    sort_key(gsi1sk = "$Task_1#status_{status}#points_{points:03}")
))]
struct Task {
    project_id: String,
    task_id: String,
    status: Status,
    owner: String,
    points: u16,
    #[serde(rename = "__edb_v__")]
    model_version: String,
}

#[derive(Dyno, Clone, Debug)]
#[serde(rename_all = "snake_case")]
enum Status {
    Open,
    InProgress,
    #[serde(rename = "OnHold")]
    OnHold,
}

#[derive(Dyno)]
#[serde(rename_all = "camelCase")]
#[dyno(tag(__edb_e__ = "User"))]
#[dyno(partition_key(pk = "$TaskApp#userName_{user_name}", separator = '#', case = "upper"))]
#[dyno(sort_key(sk = "$User_1", case = "upper"))]
struct User {
    #[dyno(max_len = 12)]
    user_name: String,
    #[serde(rename = "__edb_v__")]
    #[dyno(max_len = 1)]
    model_version: String,
}

fn load_items(entity: &str) -> Vec<Item> {
    let items =
        include_str!("data/electrodb.jsonl").lines().map(|line| dynojson::from_str::<Item>(line).unwrap());
    items.filter(|item| item["__edb_e__"] == entity.into()).collect()
}

fn list_values<R, S>(condition: KeyCondition<R, S>) -> dynojson::Result<Vec<Value>> {
    Ok(Expressions::builder().key_condition(condition).build()?.values.values().cloned().collect())
}

#[test]
fn writes_reproduce_the_items_of_electrodb() {
    let tasks = load_items("Task");
    assert_eq!(tasks.len(), 3);
    for item in tasks {
        let task: Task = dynojson::from_item(&item).unwrap();
        assert_eq!(dynojson::to_item(&task).unwrap(), item);
        assert_eq!(task.to_key().unwrap().attributes()["sk"], item["sk"]);
    }
    let item = load_items("User").remove(0);
    assert_eq!(dynojson::to_item(&dynojson::from_item::<User>(&item).unwrap()).unwrap(), item);
}

#[test]
fn key_conditions_convert_their_operands() {
    let values = list_values(Task::assigned("ADA_L").eq(Status::InProgress)).unwrap();
    assert_eq!(values, ["$taskapp#owner_ada_l".into(), "$task_1#status_in_progress#points_".into()]);
    list_values(Task::assigned("ada").with_prefix(Status::OnHold).ge(5)).unwrap();
    assert!(
        list_values(Task::partition("a").lt("B"))
            .unwrap_err()
            .to_string()
            .contains("`case` changes the order")
    );
    list_values(Task::partition("a").as_text().lt("B")).unwrap();
}

#[test]
fn a_converted_key_is_not_parsed_and_rejects_its_separator() {
    assert!(Task::parse_key(&load_items("Task")[0]).is_err());
    assert!(Task::key("a#b", "c").is_err());
}

#[test]
fn size_bound_allows_for_case_conversion() {
    // Each of these two-byte letters has six bytes in upper case.
    let user = User { user_name: "\u{390}".repeat(6), model_version: "1".into() };
    assert_eq!(Some(dynojson::item_size(&user).unwrap()), User::SIZE.max);
}

#[test]
fn an_update_tests_the_letter_case_of_a_part_that_it_copies_to_an_index_key() {
    #[derive(Dyno)]
    #[dyno(
        partition_key(pk = "u#{name}", case = "lower"),
        index(ranked, partition_key(rank_key = "{name}#{rank}"))
    )]
    struct Player {
        name: String,
        rank: u8,
    }
    let update = Expressions::builder().update(&Player::key("ADA").unwrap(), Player::fields().rank().set(1));
    let expressions = update.build().unwrap();
    assert_eq!(expressions.condition.unwrap(), "#dj2 = :dj2 AND attribute_exists(#dj3)");
    assert_eq!((&*expressions.names["#dj2"], &expressions.values[":dj2"]), ("name", &"ADA".into()));
}
