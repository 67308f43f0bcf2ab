//! Reads a glTF document's JSON, with faults that say where they are.

use std::fmt::Display;
use std::path::Path;

use serde_json::Value;

use crate::error::{Error, Result};

/// A value in a document. One that is absent reads as empty, so lookups can be chained.
#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    pub path: &'a Path,
    root: &'a Value,
    /// The value, or for an absent one the nearest object that is there.
    value: &'a Value,
    absent: Option<&'static str>,
}

impl<'a> Json<'a> {
    pub fn new(path: &'a Path, root: &'a Value) -> Self {
        Self { path, root, value: root, absent: None }
    }

    /// The message, after this value's JSON pointer. That is searched for only now, being rare.
    pub fn describe(&self, message: impl Display) -> String {
        let mut place = pointer(self.root, self.value).unwrap_or_default();
        place.extend(self.absent.map(|key| format!("/{key}")));
        if place.is_empty() { message.to_string() } else { format!("{place}: {message}") }
    }

    pub fn fault(&self, message: impl Display) -> Error {
        Error::invalid(self.path, self.describe(message))
    }

    fn expected(&self, what: &str) -> Error {
        self.fault(format!("expected {what}{}", if self.exists() { "" } else { ", found nothing" }))
    }

    pub fn exists(&self) -> bool {
        self.absent.is_none()
    }

    /// Equal for values that read the same, wherever they stand.
    pub fn contents(self) -> Option<&'a Value> {
        self.exists().then_some(self.value)
    }

    pub fn present(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    pub fn get(self, key: &'static str) -> Self {
        self.member(key).unwrap_or(Self { absent: self.absent.or(Some(key)), ..self })
    }

    pub fn member(self, key: &str) -> Option<Self> {
        let value = self.present()?.value.get(key).filter(|value| !value.is_null())?;
        Some(Self { value, ..self })
    }

    pub fn extension(self, name: &'static str) -> Self {
        self.get("extensions").get(name)
    }

    /// One of the document's top-level lists.
    pub fn list(self, name: &'static str) -> Self {
        Self::new(self.path, self.root).get(name)
    }

    fn array(&self) -> Result<&'a [Value]> {
        match self.value {
            _ if !self.exists() => Ok(&[]),
            Value::Array(items) => Ok(items),
            _ => Err(self.expected("an array")),
        }
    }

    pub fn items(self) -> Result<Vec<Self>> {
        Ok(self.array()?.iter().map(|value| Self { value, ..self }).collect())
    }

    /// This value as an index among `count` things.
    pub fn index_below(self, count: usize) -> Result<usize> {
        match self.whole()? {
            index if index < count => Ok(index),
            index => {
                Err(self.fault(format!("the index {index} is out of range: there are {count}")))
            }
        }
    }

    /// The entry of `list` that this value is the index of.
    pub fn entry_of(self, list: Self) -> Result<(usize, Self)> {
        let items = list.array()?;
        let index = self.index_below(items.len())?;
        Ok((index, Self { value: &items[index], ..list }))
    }

    /// The entry of a top-level list that this value is the index of.
    pub fn follow(self, list: &'static str) -> Result<Self> {
        Ok(self.entry_of(self.list(list))?.1)
    }

    pub fn whole(self) -> Result<usize> {
        let is_whole = |number: &f64| (0.0..=1e15).contains(number) && number.fract() == 0.0;
        let number = self.present().and_then(|json| json.value.as_f64()).filter(is_whole);
        number
            .map(|number| number as usize)
            .ok_or_else(|| self.expected("a whole number, 0 or more"))
    }

    pub fn whole_or(self, default: usize) -> Result<usize> {
        self.present().map_or(Ok(default), Self::whole)
    }

    /// Exporters write the largest float for "infinite", so larger numbers are cut down to it.
    pub fn number(self) -> Result<f64> {
        let number = self.present().and_then(|json| json.value.as_f64());
        let number = number.map(|number| number.clamp(f32::MIN.into(), f32::MAX.into()));
        number.ok_or_else(|| self.expected("a number"))
    }

    pub fn number_or(self, default: f64) -> Result<f64> {
        self.present().map_or(Ok(default), Self::number)
    }

    pub fn float_or(self, default: f32) -> Result<f32> {
        self.number_or(default.into()).map(|number| number as f32)
    }

    pub fn numbers_or<const N: usize>(self, default: [f64; N]) -> Result<[f64; N]> {
        if !self.exists() {
            return Ok(default);
        }
        let numbers = self.items()?.into_iter().map(Self::number).collect::<Result<Vec<_>>>()?;
        numbers.try_into().map_err(|_| self.expected(&format!("{N} numbers")))
    }

    pub fn floats_or<const N: usize>(self, default: f32) -> Result<[f32; N]> {
        Ok(self.numbers_or([default.into(); N])?.map(|number| number as f32))
    }

    pub fn flag_or(self, default: bool) -> Result<bool> {
        let flag = if self.exists() { self.value.as_bool() } else { Some(default) };
        flag.ok_or_else(|| self.expected("true or false"))
    }

    pub fn text(self) -> Result<&'a str> {
        self.present().and_then(|json| json.value.as_str()).ok_or_else(|| self.expected("a string"))
    }

    pub fn text_or(self, default: &'a str) -> Result<&'a str> {
        self.present().map_or(Ok(default), Self::text)
    }

    pub fn name(self) -> Option<&'a str> {
        self.member("name")?.value.as_str().filter(|name| !name.is_empty())
    }

    /// The object's name, or else its number in its list.
    pub fn name_or(self, number: usize) -> String {
        self.name().map_or_else(|| number.to_string(), String::from)
    }
}

fn pointer(from: &Value, to: &Value) -> Option<String> {
    let through =
        |step: &dyn Display, child| Some(pointer(child, to)?).map(|rest| format!("/{step}{rest}"));
    match from {
        _ if std::ptr::eq(from, to) => Some(String::new()),
        Value::Array(items) => items.iter().enumerate().find_map(|(at, item)| through(&at, item)),
        Value::Object(members) => members.iter().find_map(|(key, member)| through(key, member)),
        _ => None,
    }
}
