//! A server's question as fields to draw, and the check of the user's answer against them.

use belay_protocol::{FieldKind, Form, FormField};
use serde_json::{Map, Value};
use url::Url;

use crate::http;

/// `request` is the parameters of `elicitation/create`.
pub fn read(server: &str, request: Value) -> Result<Form, &'static str> {
    let url =
        request["url"].as_str().map(|url| Url::parse(url).ok().filter(http::is_safe).ok_or("The URL must be https."));
    let schema = &request["requestedSchema"];
    let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, property)| {
        let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|listed| listed == name));
        field(name, property, required)
    });
    Ok(Form {
        server: server.to_owned(),
        message: request["message"].as_str().unwrap_or_default().to_owned(),
        url: url.transpose()?.map(String::from),
        fields: fields.collect(),
        request,
    })
}

/// The values to send, with defaults filled in, or what the user must correct.
pub fn complete(form: &Form, given: &Map<String, Value>) -> Result<Map<String, Value>, String> {
    let mut values = Map::new();
    for field in &form.fields {
        match given.get(&field.name).filter(|value| !value.is_null()).unwrap_or(&field.default) {
            Value::Null if field.required => return Err(format!("{} is required.", field.label)),
            Value::Null => {}
            value => {
                let property = &form.request["requestedSchema"]["properties"][&field.name];
                check(field, property, value).map_err(|need| format!("{} must be {need}.", field.label))?;
                values.insert(field.name.clone(), value.clone());
            }
        }
    }
    Ok(values)
}

fn field(name: &str, property: &Value, required: bool) -> FormField {
    let choices = choices(property.get("items").unwrap_or(property));
    let kind = match property["type"].as_str() {
        Some("number") => FieldKind::Number,
        Some("integer") => FieldKind::Integer,
        Some("boolean") => FieldKind::Boolean,
        Some("array") => FieldKind::Several,
        _ if choices.is_empty() => FieldKind::Text,
        _ => FieldKind::One,
    };
    FormField {
        name: name.to_owned(),
        label: property["title"].as_str().unwrap_or(name).to_owned(),
        description: property["description"].as_str().map(str::to_owned),
        kind,
        required,
        choices,
        default: property["default"].clone(),
    }
}

fn choices(schema: &Value) -> Vec<(String, String)> {
    let list = |keyword| schema.get(keyword).and_then(Value::as_array).into_iter().flatten();
    let plain = list("enum").enumerate().map(|(index, value)| (value, &schema["enumNames"][index]));
    let titled = list("oneOf").chain(list("anyOf")).map(|choice| (&choice["const"], &choice["title"]));
    let labelled = |(value, label): (&Value, &Value)| {
        let value = value.as_str()?;
        Some((value.to_owned(), label.as_str().unwrap_or(value).to_owned()))
    };
    plain.chain(titled).filter_map(labelled).collect()
}

fn check(field: &FormField, property: &Value, value: &Value) -> Result<(), String> {
    let is_choice = |value: &Value| field.choices.iter().any(|(choice, _)| value == choice);
    let (size, kind, [least, most, unit]) = match field.kind {
        FieldKind::Boolean => (value.as_bool().map(|_| 0.0), "yes or no", [""; 3]),
        FieldKind::One => (is_choice(value).then_some(0.0), "one of the choices", [""; 3]),
        FieldKind::Number => (value.as_f64(), "a number", ["minimum", "maximum", ""]),
        FieldKind::Integer => {
            (value.as_f64().filter(|number| number.fract() == 0.0), "a whole number", ["minimum", "maximum", ""])
        }
        FieldKind::Text => {
            (value.as_str().map(|text| text.chars().count() as f64), "text", ["minLength", "maxLength", " characters"])
        }
        FieldKind::Several => {
            let chosen = value.as_array().filter(|chosen| chosen.iter().all(is_choice));
            (chosen.map(|chosen| chosen.len() as f64), "among the choices", ["minItems", "maxItems", " choices"])
        }
    };
    let size = size.ok_or(kind)?;
    match (property[least].as_f64(), property[most].as_f64()) {
        (Some(least), _) if size < least => Err(format!("at least {least}{unit}")),
        (_, Some(most)) if size > most => Err(format!("at most {most}{unit}")),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_gets_its_defaults_or_is_sent_back() {
        let properties = json!({
            "name": {"type": "string", "title": "Name", "minLength": 2},
            "age": {"type": "integer", "maximum": 150, "default": 30},
            "pets": {"type": "array", "items": {"anyOf": [{"const": "cat", "title": "Cat"}]}},
        });
        let form = read("s", json!({"requestedSchema": {"properties": properties, "required": ["name"]}})).unwrap();
        let answer = |given: Value| complete(&form, given.as_object().unwrap()).map(Value::Object);
        assert_eq!(answer(json!({"name": "Al", "other": 1})), Ok(json!({"name": "Al", "age": 30})));
        assert_eq!(answer(json!({})).unwrap_err(), "Name is required.");
        assert_eq!(answer(json!({"name": "é"})).unwrap_err(), "Name must be at least 2 characters.");
        assert_eq!(answer(json!({"name": "Al", "age": 1.5})).unwrap_err(), "age must be a whole number.");
        assert_eq!(answer(json!({"name": "Al", "pets": ["dog"]})).unwrap_err(), "pets must be among the choices.");
    }

    #[test]
    fn only_a_web_page_can_be_asked_for() {
        assert!(read("s", json!({"url": "https://pay.example/1"})).is_ok());
        assert!(read("s", json!({"url": "file:///tmp/run.command"})).is_err());
    }
}
