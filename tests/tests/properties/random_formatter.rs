//! Formats JSON with random whitespace, escapes and member order, so that reads bypass the fast paths.

use proptest::prelude::{Just, Strategy};
use serde_json::Value as Json;

/// A pseudorandom JSON formatter.
#[derive(Clone, Debug)]
pub struct RandomFormatter {
    /// The state of the linear congruential generator.
    state: u64,
    /// The reciprocal of the probability of inserting whitespace. Escapes are four times less likely.
    inverse_probability: u64,
}

pub fn generate_formatters() -> impl Strategy<Value = RandomFormatter> {
    (1..u64::MAX, Just(2).prop_union(Just(12)).or(Just(100)))
        .prop_map(|(state, inverse_probability)| RandomFormatter { state, inverse_probability })
}

impl RandomFormatter {
    pub fn format_json(mut self, json: &Json) -> String {
        let mut text = String::new();
        self.write_value(json, &mut text);
        text
    }

    fn generate_index(&mut self, bound: u64) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((self.state >> 33) % bound) as usize
    }

    fn write_whitespace(&mut self, text: &mut String) {
        if self.generate_index(self.inverse_probability) == 0 {
            text.push_str([" ", "\t", "\r\n", "\n                  "][self.generate_index(4)]);
        }
    }

    fn write_value(&mut self, json: &Json, text: &mut String) {
        self.write_whitespace(text);
        match json {
            Json::String(string) => self.write_string(string, text),
            Json::Array(list) => {
                self.write_container("[]", list.iter().map(|element| (None, element)).collect(), text)
            }
            Json::Object(map) => {
                let mut entries: Vec<_> = map.iter().map(|(name, value)| (Some(name), value)).collect();
                for index in 1..entries.len() {
                    entries.swap(index, self.generate_index(index as u64 + 1));
                }
                self.write_container("{}", entries, text);
            }
            other => text.push_str(&other.to_string()),
        }
        self.write_whitespace(text);
    }

    fn write_container(&mut self, brackets: &str, entries: Vec<(Option<&String>, &Json)>, text: &mut String) {
        text.push_str(&brackets[..1]);
        for (index, (name, value)) in entries.into_iter().enumerate() {
            text.push_str(if index == 0 { "" } else { "," });
            if let Some(name) = name {
                self.write_value(&name.as_str().into(), text);
                text.push(':');
            }
            self.write_value(value, text);
        }
        self.write_whitespace(text);
        text.push_str(&brackets[1..]);
    }

    fn write_string(&mut self, string: &str, text: &mut String) {
        text.push('"');
        for character in string.chars() {
            if self.generate_index(self.inverse_probability * 4) == 0 {
                text.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")));
            } else {
                let quoted = Json::from(character.to_string()).to_string();
                text.push_str(&quoted[1..quoted.len() - 1]);
            }
        }
        text.push('"');
    }
}
