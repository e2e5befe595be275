//! Streaming XML parsing, for worksheets, which can be too large for a tree. Names are local, as in [`super::xml`].

use std::{borrow::Cow, io::BufRead, str::FromStr};

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};

use crate::ExtractError;

pub enum XmlEvent<'a> {
    /// An empty element also has an `End` event.
    Start(&'a str, Attributes<'a>),
    End(&'a str),
    /// One text node can arrive as several events.
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub struct Attributes<'a>(&'a BytesStart<'a>);

impl<'a> Attributes<'a> {
    /// Yields the local name and the value of each well-formed attribute.
    pub fn iter_entries(self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        let mut attributes = self.0.attributes();
        attributes.with_checks(false);
        attributes.map_while(Result::ok).filter_map(|attribute| {
            Some((attribute.key.local_name().into_inner(), attribute.normalized_value(XmlVersion::Explicit1_0).ok()?))
        })
    }

    pub fn get_value(self, name: &str) -> Option<Cow<'a, str>> {
        self.iter_entries().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn parse_value<T: FromStr>(self, name: &str) -> Option<T> {
        self.get_value(name)?.parse().ok()
    }

    pub fn has_any_value(self, name: &str, values: &[&str]) -> bool {
        self.get_value(name).is_some_and(|value| values.contains(&&*value))
    }
}

pub fn stream_xml(
    input: impl BufRead,
    mut on_event: impl FnMut(XmlEvent) -> Result<(), ExtractError>,
) -> Result<(), ExtractError> {
    let mut reader = Reader::from_reader(input);
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(|_| ExtractError::Damaged)? {
            Event::Start(element) => {
                on_event(XmlEvent::Start(element.local_name().into_inner(), Attributes(&element)))?
            }
            Event::End(element) => on_event(XmlEvent::End(element.local_name().into_inner()))?,
            Event::Text(text) => on_event(XmlEvent::Text(&text))?,
            Event::CData(text) => on_event(XmlEvent::Text(&text))?,
            Event::GeneralRef(reference) => match reference.resolve_char_ref() {
                Ok(Some(character)) => on_event(XmlEvent::Text(character.encode_utf8(&mut [0; 4])))?,
                _ => on_event(XmlEvent::Text(resolve_predefined_entity(&reference).unwrap_or_default()))?,
            },
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
