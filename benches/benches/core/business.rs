//! Five business structs of 200 bytes to 5 KB, through `to_vec` and `from_slice`. They are a test set:
//! tune the library on other inputs.

use std::collections::{BTreeMap, BTreeSet};

use dynojson_benches::Table;
use dynojson_benches::words::{generate_phrase, generate_word};
use fastrand::Rng;
use jiff::Timestamp;

use self::peer::*;
use crate::case::{Case, Input, Payload};
use crate::generate_values;

/// Declares each type in three modules: for dynojson, for serde_dynamo, and as a wire struct.
macro_rules! declare_types {
    (
        $(enum $enum:ident { $($variant:ident),* })*
        ---
        $(struct $name:ident {
            $($(#[$shared:meta])* $([$own:meta, $peer:meta])? $field:ident: $type:ty => $wire:ty,)*
        })*
    ) => {
        mod own {
            use super::{BTreeMap, BTreeSet, Timestamp};

            $(#[derive(Clone, dynojson::Dyno)] pub enum $enum { $($variant),* })*
            $(#[derive(Clone, dynojson::Dyno)] pub struct $name { $($(#[$shared])* $(#[$own])? $field: $type,)* })*
        }

        mod peer {
            use super::{BTreeMap, BTreeSet, Timestamp};

            $(#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)] pub enum $enum { $($variant),* })*
            $(
                #[derive(serde::Serialize, serde::Deserialize)]
                pub struct $name { $($(#[$shared])* $(#[$peer])? pub $field: $type,)* }
            )*
        }

        mod wire {
            use super::peer::{$($enum),*};
            use super::{BTreeMap, Timestamp};
            use crate::wire::{Bool, L, M, N, S, Ss, Text};

            $(#[derive(serde::Serialize, serde::Deserialize)] pub struct $name { $($(#[$shared])* $field: $wire,)* })*
        }
    };
}

declare_types! {
    enum Channel { Store, Online, Partner }
    enum Attendance { Scheduled, Arrived, Completed, Missed }
    enum Activity { Design, Development, Meeting, Support, Travel }
    ---
    struct Voucher {
        code: String => Text,
        campaign: String => Text,
        channel: Channel => S<Channel>,
        value_cents: u32 => N<u32>,
        remaining_uses: u32 => N<u32>,
        valid_until: u64 => N<u64>,
        is_stackable: bool => Bool,
    }
    struct Appointment {
        appointment_id: String => Text,
        clinic: String => Text,
        practitioner: String => Text,
        starts: Timestamp => S<Timestamp>,
        duration_minutes: u32 => N<u32>,
        attendance: Attendance => S<Attendance>,
        #[serde(skip_serializing_if = "Option::is_none")]
        referral: Option<String> => Option<Text>,
        [dyno(set), serde(with = "serde_dynamo::string_set")] services: BTreeSet<String> => Ss,
        patient: Patient => M<Patient>,
    }
    struct Patient {
        surname: String => Text,
        birth_year: u32 => N<u32>,
        telephone: String => Text,
        is_insured: bool => Bool,
    }
    struct Course {
        slug: String => Text,
        title: String => Text,
        overview: String => Text,
        fee: f64 => N<f64>,
        is_published: bool => Bool,
        instructors: Vec<String> => L<Text>,
        seats_by_campus: BTreeMap<String, u32> => M<BTreeMap<String, N<u32>>>,
        lessons: Vec<Lesson> => L<M<Lesson>>,
    }
    struct Lesson {
        topic: String => Text,
        seconds: u32 => N<u32>,
        has_quiz: bool => Bool,
    }
    struct Timesheet {
        worker: String => Text,
        week: String => Text,
        submitted: Timestamp => S<Timestamp>,
        approver: Approver => M<Approver>,
        bookings: Vec<Booking> => L<M<Booking>>,
    }
    struct Approver {
        display_name: String => Text,
        mailbox: String => Text,
        cost_centre: u32 => N<u32>,
    }
    struct Booking {
        project: String => Text,
        activity: Activity => S<Activity>,
        hours: f64 => N<f64>,
        is_billable: bool => Bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        memo: Option<String> => Option<Text>,
    }
    struct Portfolio {
        portfolio_id: String => Text,
        custodian: String => Text,
        base_currency: String => Text,
        valued_at: u64 => N<u64>,
        holdings: Vec<Holding> => L<M<Holding>>,
    }
    struct Holding {
        isin: String => Text,
        issuer: String => Text,
        units: u32 => N<u32>,
        last_price: f64 => N<f64>,
        gain_cents: i64 => N<i64>,
        acquired_at: u64 => N<u64>,
    }
}

fn generate_time(rng: &mut Rng) -> u64 {
    rng.u64(1_700_000_000..1_800_000_000)
}

/// Generates a number with two decimal places, below `limit` hundredths.
fn generate_decimal(rng: &mut Rng, limit: u32) -> f64 {
    f64::from(rng.u32(100..limit)) / 100.0
}

fn generate_uuid(rng: &mut Rng) -> String {
    let digits = format!("{:032x}", rng.u128(..));
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|range| &digits[range]).join("-")
}

fn generate_voucher(rng: &mut Rng) -> Voucher {
    Voucher {
        code: (0..10).map(|_| rng.alphanumeric().to_ascii_uppercase()).collect(),
        campaign: generate_phrase(rng, 1..=3),
        channel: [Channel::Store, Channel::Online, Channel::Partner][rng.usize(..3)],
        value_cents: rng.u32(1..40) * 250,
        remaining_uses: rng.u32(..50),
        valid_until: generate_time(rng),
        is_stackable: rng.u8(..3) == 0,
    }
}

fn generate_appointment(rng: &mut Rng) -> Appointment {
    use Attendance::*;

    Appointment {
        appointment_id: generate_uuid(rng),
        clinic: generate_phrase(rng, 1..=2),
        practitioner: generate_phrase(rng, 2..=2),
        starts: Timestamp::from_second((generate_time(rng) / 900 * 900) as i64).unwrap(),
        duration_minutes: rng.u32(1..=6) * 15,
        attendance: [Scheduled, Arrived, Completed, Missed][rng.usize(..4)],
        referral: (rng.u8(..3) == 0).then(|| format!("REF-{:06}", rng.u32(..1_000_000))),
        services: (0..rng.u8(1..=3)).map(|_| generate_word(rng, 5..=12)).collect(),
        patient: Patient {
            surname: generate_word(rng, 3..=12),
            birth_year: rng.u32(1935..2025),
            telephone: format!("+44 7700 {:06}", rng.u32(900_000..901_000)),
            is_insured: rng.u8(..5) > 0,
        },
    }
}

fn generate_course(rng: &mut Rng) -> Course {
    let generate_lesson = |rng: &mut Rng| Lesson {
        topic: generate_phrase(rng, 1..=4),
        seconds: rng.u32(120..3600),
        has_quiz: rng.u8(..3) == 0,
    };
    Course {
        slug: generate_phrase(rng, 2..=4).replace(' ', "-"),
        title: generate_phrase(rng, 3..=7),
        overview: generate_phrase(rng, 15..=45),
        fee: generate_decimal(rng, 90_000),
        is_published: rng.u8(..5) > 0,
        instructors: (0..rng.u8(1..=3)).map(|_| generate_phrase(rng, 2..=2)).collect(),
        seats_by_campus: (0..rng.u8(1..=4)).map(|_| (generate_word(rng, 4..=10), rng.u32(..300))).collect(),
        lessons: (0..rng.u8(3..=9)).map(|_| generate_lesson(rng)).collect(),
    }
}

fn generate_timesheet(rng: &mut Rng) -> Timesheet {
    use Activity::*;

    let generate_booking = |rng: &mut Rng| Booking {
        project: format!("{}-{}", generate_word(rng, 3..=4).to_uppercase(), rng.u16(1..2000)),
        activity: [Design, Development, Meeting, Support, Travel][rng.usize(..5)],
        hours: f64::from(rng.u8(1..=32)) / 4.0,
        is_billable: rng.u8(..4) > 0,
        memo: (rng.u8(..3) == 0).then(|| generate_phrase(rng, 2..=8)),
    };
    Timesheet {
        worker: generate_phrase(rng, 2..=2),
        week: format!("2026-W{:02}", rng.u8(1..=52)),
        submitted: Timestamp::from_millisecond((generate_time(rng) * 1000 + rng.u64(..1000)) as i64).unwrap(),
        approver: Approver {
            display_name: generate_phrase(rng, 2..=3),
            mailbox: format!("{}@firm.example", generate_word(rng, 4..=12)),
            cost_centre: rng.u32(1000..10_000),
        },
        bookings: (0..rng.u8(10..=24)).map(|_| generate_booking(rng)).collect(),
    }
}

fn generate_portfolio(rng: &mut Rng) -> Portfolio {
    let generate_holding = |rng: &mut Rng| Holding {
        isin: format!("XS{:010}", rng.u32(..)),
        issuer: generate_phrase(rng, 1..=3),
        units: rng.u32(1..5000),
        last_price: generate_decimal(rng, 120_000),
        gain_cents: rng.i64(-400_000..900_000),
        acquired_at: generate_time(rng),
    };
    Portfolio {
        portfolio_id: generate_uuid(rng),
        custodian: generate_phrase(rng, 2..=3),
        base_currency: generate_word(rng, 3..=3).to_uppercase(),
        valued_at: generate_time(rng),
        holdings: (0..rng.u8(18..=32)).map(|_| generate_holding(rng)).collect(),
    }
}

/// Measures about a megabyte of items from `generate`, and names the rows after their mean size.
fn run_case<Own: Payload + Clone, Peer: Payload, Wire: Payload>(
    table: &mut Table,
    name: &str,
    item_count: usize,
    generate: fn(&mut Rng) -> Peer,
) {
    let input = Input::from_values(&generate_values(item_count, generate));
    let mean_bytes = input.texts.iter().map(String::len).sum::<usize>() / item_count;
    Case::for_bytes::<Own, Peer, Wire>(input)
        .run_with_reuse::<Own>(table, &format!("business {name} of {mean_bytes} B"));
}

pub fn run_benchmarks(table: &mut Table) {
    run_case::<own::Voucher, _, wire::Voucher>(table, "voucher", 4000, generate_voucher);
    run_case::<own::Appointment, _, wire::Appointment>(table, "appointment", 2000, generate_appointment);
    run_case::<own::Course, _, wire::Course>(table, "course", 800, generate_course);
    run_case::<own::Timesheet, _, wire::Timesheet>(table, "timesheet", 400, generate_timesheet);
    run_case::<own::Portfolio, _, wire::Portfolio>(table, "portfolio", 200, generate_portfolio);
}
