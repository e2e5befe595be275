//! Extracts JSON from model replies, which may surround it with prose or code fences.

use serde::de::DeserializeOwned;

/// Returns the first JSON object or array in `reply` that deserializes as `T`.
pub fn extract_json<T: DeserializeOwned>(reply: &str) -> Option<T> {
    extract_json_values(reply).next()
}

/// Returns every JSON object or array in `reply`, at any nesting depth, that deserializes as `T`.
pub fn extract_json_values<T: DeserializeOwned>(reply: &str) -> impl Iterator<Item = T> {
    reply
        .match_indices(['{', '['])
        .filter_map(|(offset, _)| T::deserialize(&mut serde_json::Deserializer::from_str(&reply[offset..])).ok())
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    struct Item {
        id: u32,
    }

    #[test]
    fn skips_prose_and_json_of_another_type() {
        assert_eq!(extract_json("Use {\"name\": 1} or:\n```json\n{\"id\": 2}\n```"), Some(Item { id: 2 }));
        assert_eq!(extract_json::<Item>("{\"id\": 2"), None);
    }

    #[test]
    fn extracts_every_value_from_a_wrapper_object() {
        let items: Vec<Item> = extract_json_values("{\"items\": [{\"id\": 1}, {\"id\": 2}]}").collect();
        assert_eq!(items, [Item { id: 1 }, Item { id: 2 }]);
    }
}
