//! JSON and YAML as one tree that remembers its lines. Keys match in any letter case, and every scalar is text.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::time::Duration;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub(super) line: u32,
    pub(super) shape: Shape,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Shape {
    #[default]
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// What is wrong at one place in a file.
#[derive(Debug)]
pub(super) struct Fault {
    pub(super) line: Option<u32>,
    pub(super) cause: String,
}

impl Node {
    /// Takes comments and trailing commas. An empty file is null.
    pub(super) fn json(text: &str) -> Result<Self, Fault> {
        let parsed =
            jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).map_err(|error| Fault {
                line: Some(error.line_display() as u32),
                cause: format!("this is not valid JSON: {}", error.kind()),
            })?;
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        Ok(parsed.value.map(|value| Self::from_json(value, &breaks)).unwrap_or_default())
    }

    fn from_json(value: ast::Value<'_>, breaks: &[usize]) -> Self {
        let start = value.range().start;
        let shape = match value {
            ast::Value::NullKeyword(_) => Shape::Null,
            ast::Value::StringLit(text) => Shape::Text(text.value.into()),
            ast::Value::NumberLit(number) => Shape::Text(number.value.into()),
            ast::Value::BooleanLit(flag) => Shape::Text(flag.value.to_string()),
            ast::Value::Array(list) => {
                Shape::List(list.elements.into_iter().map(|item| Self::from_json(item, breaks)).collect())
            }
            ast::Value::Object(map) => {
                let fields = map.properties.into_iter();
                Shape::Map(
                    fields.map(|field| (field.name.into_string(), Self::from_json(field.value, breaks))).collect(),
                )
            }
        };
        Self { line: breaks.partition_point(|&at| at < start) as u32 + 1, shape }
    }

    /// A Markdown file's front matter, null if it has none, and the text after it.
    pub(super) fn front_matter(text: &str) -> Result<(Self, &str), Fault> {
        let is_rule = |line: &str| line.trim_end() == "---";
        let start = text.len() - text.trim_start().len();
        let mut lines = text[start..].split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| is_rule(line)) else { return Ok((Self::default(), text)) };
        let inner: usize = lines.by_ref().take_while(|line| !is_rule(line)).map(str::len).sum();
        let (yaml, rest) = text[start + opening.len()..].split_at(inner);
        let above = text[..start].matches('\n').count() + 1;
        if !yaml.lines().any(|line| field_of(line).is_some()) {
            // Only a horizontal rule.
            return Ok((Self::default(), text));
        }
        if rest.is_empty() {
            return Err(Fault { line: Some(above as u32), cause: "the front matter has no closing `---`".into() });
        }
        let padded = "\n".repeat(above) + yaml;
        let fields = Self::yaml(&padded).or_else(|fault| Self::yaml(&quoted(&padded)).map_err(|_| fault))?;
        Ok((fields, rest.split_once('\n').map_or("", |(_, body)| body)))
    }

    fn yaml(text: &str) -> Result<Self, Fault> {
        let mut options = serde_saphyr::Options::default();
        options.strict_booleans = true;
        options.with_snippet = false;
        options.alias_limits.max_total_replayed_events = 10_000;
        if let Some(budget) = &mut options.budget {
            budget.max_total_scalar_bytes = 1 << 20;
        }
        serde_saphyr::from_str_with_options(text, options).map_err(|error| {
            let message = error.to_string();
            let cause = message.split_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let line = error.location().map(|at| at.line() as u32).filter(|&line| line > 0);
            Fault { line, cause: format!("the front matter is not valid YAML: {cause}") }
        })
    }

    /// The last field of this name, unless it is null.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        let field = self.fields().iter().rev().find(|(name, _)| name.trim().eq_ignore_ascii_case(key));
        field.map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// The first of these that is there.
    pub(super) fn any(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().find_map(|key| self.get(key))
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Null)
    }

    pub(super) fn is_map(&self) -> bool {
        matches!(self.shape, Shape::Map(_))
    }

    pub(super) fn fields(&self) -> &[(String, Self)] {
        if let Shape::Map(fields) = &self.shape { fields } else { &[] }
    }

    /// Any other value counts as a list of one.
    pub(super) fn items(&self) -> &[Self] {
        if let Shape::List(items) = &self.shape { items } else { std::slice::from_ref(self) }
    }

    /// Trimmed, and not empty.
    pub(super) fn text(&self) -> Option<&str> {
        self.exact().map(str::trim).filter(|text| !text.is_empty())
    }

    pub(super) fn exact(&self) -> Option<&str> {
        if let Shape::Text(text) = &self.shape { Some(text) } else { None }
    }

    pub(super) fn flag(&self) -> Option<bool> {
        match &*self.text()?.to_lowercase() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    pub(super) fn text_of(&self, key: &str) -> Option<String> {
        self.get(key)?.text().map(str::to_owned)
    }

    pub(super) fn flag_of(&self, key: &str) -> Result<Option<bool>, Fault> {
        let flag = |value: &Self| value.flag().ok_or_else(|| value.fault(format!("`{key}` must be true or false")));
        self.get(key).map(flag).transpose()
    }

    pub(super) fn list_of(&self, key: &str) -> Result<Vec<String>, Fault> {
        let wrong = |item: &Self| item.fault(format!("`{key}` must be a list of strings"));
        let items = self.get(key).map_or(&[][..], Self::items).iter();
        items.map(|item| item.exact().map(str::to_owned).ok_or_else(|| wrong(item))).collect()
    }

    /// A list of names, or one string of them with commas between.
    pub(super) fn names_of(&self, key: &str) -> Result<Vec<String>, Fault> {
        let list = self.list_of(key)?;
        let names = list.iter().flat_map(|text| text.split(',')).map(str::trim);
        Ok(names.filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }

    pub(super) fn map_of(&self, key: &str) -> Result<BTreeMap<String, String>, Fault> {
        let wrong = |value: &Self| value.fault(format!("`{key}` must map names to strings"));
        let Some(map) = self.get(key) else { return Ok(BTreeMap::new()) };
        if !map.is_map() {
            return Err(wrong(map));
        }
        let pair =
            |(name, value): &(String, Self)| Ok((name.clone(), value.exact().ok_or_else(|| wrong(value))?.into()));
        map.fields().iter().map(pair).collect()
    }

    /// A number of `unit`s, at most a year in all.
    pub(super) fn duration_of(&self, key: &str, unit: Duration) -> Result<Option<Duration>, Fault> {
        const YEAR: f64 = 365.0 * 86_400.0;
        let duration = |value: &Self| {
            let count = value.text().and_then(|text| text.parse::<f64>().ok()).filter(|count| *count >= 0.0);
            let count = count.ok_or_else(|| value.fault(format!("`{key}` must be a number, 0 or more")))?;
            Ok(Duration::from_secs_f64((count * unit.as_secs_f64()).min(YEAR)))
        };
        self.get(key).map(duration).transpose()
    }

    pub(super) fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault { line: Some(self.line).filter(|&line| line > 0), cause: cause.into() }
    }

    pub(super) fn repeated_key(&self) -> Option<Fault> {
        match &self.shape {
            Shape::List(items) => items.iter().find_map(Self::repeated_key),
            Shape::Map(fields) => {
                let mut seen = HashSet::new();
                fields.iter().find_map(|(key, value)| match seen.insert(key) {
                    true => value.repeated_key(),
                    false => Some(value.fault(format!("`{key}` appears twice, and only the last counts"))),
                })
            }
            _ => None,
        }
    }
}

impl Fault {
    /// Says what the fault costs, as in `the hook "lint" is skipped: ...`.
    pub(super) fn costing(self, cost: impl fmt::Display) -> Self {
        Self { cause: format!("{cost}: {}", self.cause), ..self }
    }
}

fn field_of(line: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    line.split_once(':').filter(|(key, _)| is_key(key.trim_end())).map(|(key, value)| (key, value.trim()))
}

/// Quotes the values that people leave bare although YAML forbids it, such as `*.ts` or `Use when: asked`.
fn quoted(yaml: &str) -> String {
    let is_bare = |value: &str| !value.is_empty() && !value.starts_with(['"', '\'', '[', '|', '>', '&', '#']);
    let line = |line: &str| match (field_of(line), line.split_once("- ")) {
        (Some((key, value)), _) if is_bare(value) && !(value.starts_with('{') && value.contains(": ")) => {
            format!("{key}: {}\n", serde_json::Value::from(value))
        }
        (None, Some((indent, item))) if indent.trim().is_empty() && item.starts_with(['*', '@']) => {
            format!("{indent}- {}\n", serde_json::Value::from(item.trim()))
        }
        _ => format!("{}\n", line.replace('\t', "  ")),
    };
    yaml.lines().map(line).collect()
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let shape = Spanned::<Shape>::deserialize(from)?;
        Ok(Self { line: shape.referenced.line() as u32, shape: shape.value })
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyShape)
    }
}

struct AnyShape;

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Shape, E> {
            Ok(Shape::Text(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyShape {
    type Value = Shape;

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_none<E>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Shape, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Shape, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Shape::Map)
    }
}
