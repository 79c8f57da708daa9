//! What in a tool's input schema makes a model provider refuse the whole request.

use serde_json::{Map, Value};

const MOST_DEPTH: usize = 32;
const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];

pub fn problem(schema: &Value) -> Option<String> {
    if schema["type"] != "object" {
        return Some("its input schema is not of type \"object\"".to_owned());
    }
    if let Some(keyword) =
        ["oneOf", "anyOf", "allOf", "enum", "not"].into_iter().find(|word| schema.get(word).is_some())
    {
        return Some(format!("its input schema has {keyword} at the top level"));
    }
    let is_plain = |name: &&String| {
        (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    };
    if let Some(name) = schema["properties"].as_object().into_iter().flat_map(Map::keys).find(|name| !is_plain(name)) {
        return Some(format!(
            "the name of its input {:?} is not 1 to 64 letters, digits, _ . or -",
            crate::clipped(name, 80)
        ));
    }
    check(schema, schema, 0).err().map(|problem| format!("its input schema {problem}"))
}

fn check(schema: &Value, root: &Value, depth: usize) -> Result<(), &'static str> {
    let keywords = match schema {
        _ if depth > MOST_DEPTH => return Err("is nested too deeply"),
        Value::Object(keywords) => keywords,
        Value::Bool(_) => return Ok(()),
        _ => return Err("has a value where a schema belongs"),
    };
    let inner = |schema| check(schema, root, depth + 1);
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("type", types) => {
                let types = types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice);
                if !types.iter().all(|name| TYPES.iter().any(|known| name == known)) {
                    return Err("names a type that JSON Schema does not have");
                }
                if types.iter().any(|name| name == "array") && !keywords.contains_key("items") {
                    return Err("has an array without items");
                }
            }
            ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values().try_for_each(inner)?;
            }
            ("oneOf" | "anyOf" | "allOf" | "prefixItems", Value::Array(schemas)) => {
                schemas.iter().try_for_each(inner)?
            }
            ("items" | "additionalProperties" | "not", schema) => inner(schema)?,
            ("required", Value::Array(names)) if names.iter().all(Value::is_string) => {}
            ("enum", Value::Array(_)) | ("exclusiveMinimum" | "exclusiveMaximum", Value::Number(_)) => {}
            ("$ref", Value::String(target)) if target.strip_prefix('#').and_then(|to| root.pointer(to)).is_some() => {}
            ("$ref", _) => return Err("refers to something that is not in it"),
            (
                "properties" | "oneOf" | "anyOf" | "allOf" | "required" | "enum" | "exclusiveMinimum"
                | "exclusiveMaximum",
                _,
            ) => {
                return Err("gives a keyword the wrong kind of value");
            }
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_faulty_schemas_have_a_problem() {
        let with = |input: Value| json!({"type": "object", "properties": {"a": input}, "$defs": {"b": {}}});
        for sound in [
            json!({"type": ["string", "null"], "default": {"type": "not a schema"}}),
            json!({"anyOf": [{"$ref": "#/$defs/b"}, {"$ref": "#"}, {"type": "array", "items": {}}]}),
            json!({"type": "object", "properties": {"type": true, "required": {}, "a b": {}}, "additionalProperties": false}),
        ] {
            assert_eq!(problem(&with(sound)), None);
        }
        for faulty in [
            json!(null),
            json!({"type": "object", "oneOf": [{}]}),
            json!({"type": "object", "properties": {"$filter": {}}}),
            with(json!({"type": "array"})),
            with(json!({"type": "array", "items": [{}]})),
            with(json!({"type": "int"})),
            with(json!({"required": true})),
            with(json!({"$ref": "https://schemas.example/a"})),
            (0..40).fold(json!({}), |inner, _| with(inner)),
        ] {
            assert!(problem(&faulty).is_some(), "{faulty}");
        }
    }
}
