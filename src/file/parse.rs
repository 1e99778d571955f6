//! Reads the text of a path file: JSON, with comments and trailing commas allowed.

use core::{cell::Cell, fmt, str::FromStr};

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde::{
    Deserialize, Deserializer,
    de::{self, value::MapAccessDeserializer},
};

use super::{
    asset::PathFile,
    entry::Entry,
    error::{MAX_PATHS, PathFileError},
    values::Object,
};

impl FromStr for PathFile {
    type Err = PathFileError;

    fn from_str(text: &str) -> Result<Self, PathFileError> {
        let text = text.trim_start_matches('\u{feff}');
        // With commas optional, `[1,5 2,5]` would pass for four numbers.
        let options = ParseOptions { allow_missing_commas: false, ..Default::default() };
        match parse_to_serde_value(text, &options) {
            Ok(Document(file)) => Ok(file),
            Err(error) => Err(PathFileError::syntax(&error, FAILED_AT.take().as_ref(), text)),
        }
    }
}

thread_local! {
    /// The keys that lead to where a [`Document`] failed. The parser's error has no room for them.
    static FAILED_AT: Cell<Option<serde_path_to_error::Path>> = const { Cell::new(None) };
}

/// A whole file, or a bare list of paths.
struct Document(PathFile);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    credit: Option<String>,
    paths: Paths,
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut track = serde_path_to_error::Track::new();
        let tracked = serde_path_to_error::Deserializer::new(deserializer, &mut track);
        let file = tracked.deserialize_any(DocumentVisitor);
        file.map(Self).inspect_err(|_| FAILED_AT.set(Some(track.path())))
    }
}

struct Paths(Vec<Entry>);

impl<'de> Deserialize<'de> for Paths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(PathsVisitor).map(Self)
    }
}

struct DocumentVisitor;

impl<'de> de::Visitor<'de> for DocumentVisitor {
    type Value = PathFile;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a path file")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<PathFile, A::Error> {
        let Keys { credit, paths } = Keys::deserialize(MapAccessDeserializer::new(keys))?;
        Ok(PathFile { credit, paths: paths.0 })
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<PathFile, A::Error> {
        Ok(PathFile { credit: None, paths: PathsVisitor.visit_seq(list)? })
    }
}

struct PathsVisitor;

impl<'de> de::Visitor<'de> for PathsVisitor {
    type Value = Vec<Entry>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of paths")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Entry>, A::Error> {
        let mut paths = Vec::new();
        while let Some(Checked(entry)) = list.next_element()? {
            if paths.len() == MAX_PATHS {
                return Err(de::Error::custom(PathFileError::TooLarge));
            }
            paths.push(entry);
        }
        Ok(paths)
    }
}

/// A path that is checked as it is read, so that an error has its line.
#[derive(Deserialize)]
#[serde(try_from = "Object<Entry>")]
struct Checked(Entry);

impl TryFrom<Object<Entry>> for Checked {
    type Error = String;

    fn try_from(Object(entry): Object<Entry>) -> Result<Self, String> {
        entry.check().map(|()| Self(entry))
    }
}
