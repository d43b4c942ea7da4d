//! After a lost response, no write is applied twice or misreported.

use std::time::Duration;

use aws_sdk_dynamodb::config::timeout::TimeoutConfig;
use aws_sdk_dynamodb::{Client, Config};
use dynojson::expr::{Key, Keyed, Refusal, Update};
use dynojson::sdk::{Error, Result, Table, Transaction};
use dynojson::{Dyno, Tag};
use dynojson_sdk_tests::{Emulator, Fault, Proxy, TableSpec, client_for};

use crate::tickets::{Ticket, create_ticket, create_ticket_table, open_ticket_table};

const AMBIGUOUS_FAULTS: [Fault; 4] = [Fault::Drop, Fault::Truncate, Fault::ServerError, Fault::BadGateway];

#[derive(Dyno, Clone, Debug, PartialEq)]
struct Wallet {
    #[dyno(partition_key)]
    id: u8,
    balance: u32,
    version: u32,
    log: Vec<u8>,
}

fn create_wallet(balance: u32, version: u32, log: &[u8]) -> Wallet {
    Wallet { id: 1, balance, version, log: log.to_vec() }
}

struct Fixture {
    proxy: Proxy,
    /// The table through the proxy.
    table: Table,
    /// The same table without the proxy.
    direct_table: Table,
    key: Key<Wallet>,
}

impl Fixture {
    async fn start() -> Fixture {
        let emulator = Emulator::start().await;
        let spec = TableSpec { name: "wallets", keys: &[("id", Tag::N)], indexes: &[] };
        spec.request(&emulator.client).send().await.unwrap();
        let proxy = Proxy::start(&emulator).await;
        Fixture {
            table: Table::new(&proxy.client, "wallets", "id"),
            direct_table: Table::new(&emulator.client, "wallets", "id"),
            key: Wallet::key(1).unwrap(),
            proxy,
        }
    }

    /// Stores a balance of 10 at version 0, awaits `write` under `faults`, and reads the item.
    async fn run_write<V>(
        &self,
        faults: &[Fault],
        write: impl IntoFuture<Output = Result<V>>,
    ) -> (Result<V>, Option<Wallet>) {
        self.direct_table.put(&create_wallet(10, 0, &[1, 2, 3])).await.unwrap();
        self.proxy.inject(faults);
        (write.await, self.direct_table.get(&self.key).await.unwrap())
    }
}

#[track_caller]
fn assert_unknown<V: std::fmt::Debug>(outcome: (Result<V>, Option<Wallet>), expected: Option<Wallet>) {
    assert!(matches!(outcome.0, Err(Error::OutcomeUnknown(_))), "{outcome:?}");
    assert_eq!(outcome.1, expected);
}

#[track_caller]
fn assert_confirmed(outcome: (Result<()>, Option<Wallet>), expected: Option<Wallet>) {
    outcome.0.unwrap();
    assert_eq!(outcome.1, expected);
}

#[tokio::test]
async fn a_non_idempotent_update_is_applied_once() {
    let f = Wallet::fields();
    for fault in AMBIGUOUS_FAULTS {
        let fixture = Fixture::start().await;
        for (update, expected) in [
            (f.balance().add(5), create_wallet(15, 0, &[1, 2, 3])),
            (f.balance().subtract(7), create_wallet(3, 0, &[1, 2, 3])),
            (f.balance().set(f.balance().plus(1)), create_wallet(11, 0, &[1, 2, 3])),
            (
                f.balance().set(f.version()).and(f.version().set(f.balance())),
                create_wallet(0, 10, &[1, 2, 3]),
            ),
            (f.log().append([4]), create_wallet(10, 0, &[1, 2, 3, 4])),
            (f.log().prepend([0]), create_wallet(10, 0, &[0, 1, 2, 3])),
            (f.log().remove_at(0), create_wallet(10, 0, &[2, 3])),
        ] {
            let write = fixture.table.update(&fixture.key, update);
            assert_unknown(fixture.run_write(&[Fault::Throttle, fault], write).await, Some(expected));
        }
    }
}

#[tokio::test]
async fn a_conditional_write_does_not_fail_on_its_own_effect() {
    let f = Wallet::fields();
    for fault in AMBIGUOUS_FAULTS {
        let fixture = Fixture::start().await;
        let Fixture { table, key, .. } = &fixture;
        let next = create_wallet(15, 1, &[1, 2, 3]);
        let put = table.put(&next).condition(f.version().eq(0));
        assert_unknown(fixture.run_write(&[fault], put).await, Some(next.clone()));
        let update =
            table.update(key, f.balance().set(15).and(f.version().set(1))).condition(f.version().eq(0));
        assert_unknown(fixture.run_write(&[fault], update).await, Some(next.clone()));
        assert_unknown(fixture.run_write(&[fault], table.delete(key).if_present()).await, None);
        assert_unknown(fixture.run_write(&[fault], table.delete(key).return_old()).await, None);
        assert_unknown(fixture.run_write(&[fault], table.put(&next).return_old()).await, Some(next.clone()));

        fixture.proxy.inject(&[fault]);
        let error = table.put(&Wallet { id: 2, ..next }).if_absent().await.unwrap_err();
        assert!(error.to_string().contains(r#"{"id": N(2)}] may or may not have been applied"#), "{error}");
    }
}

#[tokio::test]
async fn an_idempotent_write_is_retried_and_confirmed() {
    let f = Wallet::fields();
    for fault in AMBIGUOUS_FAULTS {
        let fixture = Fixture::start().await;
        let Fixture { table, key, .. } = &fixture;
        let next = create_wallet(15, 0, &[1, 2, 3]);
        assert_confirmed(fixture.run_write(&[fault], table.put(&next)).await, Some(next.clone()));
        assert_confirmed(fixture.run_write(&[fault], table.batch().put(&next)).await, Some(next.clone()));
        assert_confirmed(fixture.run_write(&[fault], table.delete(key)).await, None);
        let update = table.update(key, f.balance().set(15)).condition(f.version().eq(0));
        assert_confirmed(fixture.run_write(&[fault], update).await, Some(next.clone()));
        assert_unknown(fixture.run_write(&[fault; 3], table.put(&next)).await, Some(next.clone()));
        let faults = [fault, Fault::Throttle, Fault::Throttle];
        assert_unknown(fixture.run_write(&faults, table.put(&next)).await, Some(next));
    }
}

#[tokio::test]
async fn the_caller_can_choose_at_least_once_or_exactly_once() {
    for fault in AMBIGUOUS_FAULTS {
        let fixture = Fixture::start().await;
        let add = || fixture.table.update(&fixture.key, Wallet::fields().balance().add(5));
        let with_balance = |balance| Some(create_wallet(balance, 0, &[1, 2, 3]));
        assert_confirmed(fixture.run_write(&[fault], add().at_least_once()).await, with_balance(20));
        assert_confirmed(fixture.run_write(&[fault], add().exactly_once()).await, with_balance(15));
        let transaction = || Transaction::new(&fixture.proxy.client).and(add());
        assert_confirmed(fixture.run_write(&[fault], transaction()).await, with_balance(15));
        assert_unknown(fixture.run_write(&[fault; 3], transaction()).await, with_balance(15));
    }
}

#[tokio::test]
async fn a_timeout_after_sending_is_an_unknown_outcome() {
    let fixture = Fixture::start().await;
    let timeout = Duration::from_secs(2);
    for timeouts in [
        TimeoutConfig::builder().operation_attempt_timeout(timeout),
        TimeoutConfig::builder().operation_timeout(timeout),
    ] {
        let add = fixture.table.update(&fixture.key, Wallet::fields().balance().add(5));
        let add = add.config_override(Config::builder().timeout_config(timeouts.build()));
        assert_unknown(fixture.run_write(&[Fault::Stall], add).await, Some(create_wallet(15, 0, &[1, 2, 3])));
    }
}

#[tokio::test]
async fn a_write_that_was_not_applied_is_retried_and_reported_as_failed() {
    let (fixture, balance) = (Fixture::start().await, Wallet::fields().balance());
    let subtract = |amount| fixture.table.update(&fixture.key, balance.subtract(amount));
    let outcome = fixture.run_write(&[Fault::Throttle; 2], subtract(1)).await;
    assert_confirmed(outcome, Some(create_wallet(9, 0, &[1, 2, 3])));
    let (result, _) = fixture.run_write(&[Fault::Throttle], subtract(11)).await;
    assert_eq!(result.unwrap_err().refusal(), Some(&Refusal::OutOfBounds(balance.path())));
    let (result, _) = fixture.run_write(&[Fault::Throttle; 3], subtract(1)).await;
    assert!(matches!(result, Err(Error::Sdk(_))), "{result:?}");

    // The socket is bound, so that no other test takes its port, and does not listen.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let client = client_for(&format!("http://{}", socket.local_addr().unwrap()));
    let no_retry = aws_sdk_dynamodb::config::retry::RetryConfig::disabled();
    let client = Client::from_conf(client.config().to_builder().retry_config(no_retry).build());
    let result = Table::new(&client, "wallets", "id").update(&fixture.key, balance.add(1)).await;
    assert!(matches!(result, Err(Error::Sdk(_))), "{result:?}");
}

/// Returns a table of `ticket_count` tickets through a proxy, and the proxy.
async fn start_ticket_proxy(ticket_count: u16) -> (Table, Proxy) {
    let emulator = Emulator::start().await;
    create_ticket_table(&emulator, &Vec::from_iter((0..ticket_count).map(create_ticket))).await;
    let proxy = Proxy::start(&emulator).await;
    (open_ticket_table(&proxy.client), proxy)
}

#[tokio::test]
async fn a_versioned_write_is_applied_once_and_is_not_reported_as_a_conflict() {
    for fault in AMBIGUOUS_FAULTS {
        let (table, proxy) = start_ticket_proxy(1).await;
        let key = Ticket::key("web", 0).unwrap();
        for (operation, version) in (0..4).zip(1..) {
            let mut ticket = table.get(&key).await.unwrap().unwrap();
            let set_points = Ticket::fields().points().set(version);
            proxy.inject(&[fault]);
            let result = match operation {
                0 => table.save(&mut ticket).await,
                1 => {
                    table
                        .update(&key, Update::from_diff(&ticket, &Ticket { points: 9, ..ticket.clone() }))
                        .await
                }
                2 => table.update(&key, set_points).await,
                _ => table.update(&key, set_points).if_version(version).await,
            };
            assert!(matches!(result, Err(Error::OutcomeUnknown(_))), "{result:?}");
            assert_eq!(
                (ticket.version, table.get(&key).await.unwrap().unwrap().version),
                (version, version + 1)
            );
        }

        let mut ticket = table.get(&key).await.unwrap().unwrap();
        proxy.inject(&[fault]);
        Transaction::new(table.client()).and(table.save(&mut ticket)).await.unwrap();
        proxy.inject(&[Fault::Throttle]);
        table.save(&mut ticket).await.unwrap();
        assert_eq!(ticket.version, 7);
        assert_eq!(table.get(&key).await.unwrap(), Some(ticket));
    }
}

#[tokio::test]
async fn bulk_reads_neither_lose_nor_repeat_items() {
    let tickets: Vec<_> = (0..12).map(create_ticket).collect();
    let keys: Vec<_> = tickets.iter().map(|ticket| ticket.to_key().unwrap()).collect();
    for fault in AMBIGUOUS_FAULTS {
        let (table, proxy) = start_ticket_proxy(12).await;
        let query = || table.query(Ticket::inbox("web", "ada")).with(|query| query.limit(5));
        let inject = || proxy.inject(&[fault, Fault::Pass, fault, Fault::Throttle]);
        inject();
        assert_eq!(query().count().await.unwrap(), 12);
        inject();
        assert_eq!(query().keys().await.unwrap(), keys);
        inject();
        let mut stream = query().fetch_items().into_stream();
        for ticket in tickets.iter().map(Some).chain([None]) {
            assert_eq!(stream.try_next().await.unwrap().as_ref(), ticket);
        }
        proxy.inject(&[fault; 2]);
        assert_eq!(table.scan::<Ticket>().parallel(3).await.unwrap().len(), 12);
        proxy.inject(&[fault; 2]);
        assert_eq!(table.get_many(&keys).await.unwrap(), tickets);
    }
}

#[tokio::test]
async fn a_concurrent_batch_keeps_the_order_of_writes_to_one_key() {
    // The second request writes the same keys as the first, which needs retries.
    let writes = (1..=2).flat_map(|points| (0..25).map(move |id| Ticket { points, ..create_ticket(id) }));
    let writes: Vec<_> =
        writes.chain((25..100).map(|id| Ticket { points: 2, ..create_ticket(id) })).collect();
    for fault in AMBIGUOUS_FAULTS.into_iter().chain([Fault::Throttle]) {
        let (table, proxy) = start_ticket_proxy(0).await;
        proxy.inject(&[fault; 3]);
        match table.batch().ignore_version().put_all(&writes).await {
            Err(Error::Unwritten(unwritten)) if fault != Fault::Throttle => {
                table.batch().resume(unwritten.writes).await.unwrap()
            }
            result => result.unwrap(),
        }
        assert_eq!(table.query(Ticket::partition("web")).await.unwrap(), writes[25..]);
    }
}
