//! What can be wrong with a path file, said in the file's own words.

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use serde_path_to_error::{Path, Segment};
use thiserror::Error;

use crate::looks::{
    list::{components::*, with_looks},
    shorthand::Shorthand,
};

/// Room for some ten million points.
pub(super) const MAX_FILE_BYTES: u64 = 256 << 20;
/// A path takes far more memory than its text need, so the size alone is no bound.
pub(super) const MAX_PATHS: usize = 250_000;
/// The most characters of a file that a message quotes.
const LONGEST_QUOTE: usize = 40;

/// Why a path file could not be read or written. The asset server adds the file's name.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum PathFileError {
    /// The file could not be read as UTF-8 text, or could not be written.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The file is past a limit on size.
    #[error("the file is larger than {} MiB, or has more than {MAX_PATHS} paths", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// Bad JSON, an unknown key or a wrong value.
    #[error("{cause}")]
    Syntax {
        /// The line, the key, what was found there and the form that is wanted.
        cause: String,
        /// The text at the fault.
        near: String,
    },
    /// A path that the game cannot load, or that a file cannot hold.
    #[error("in paths[{index}], {cause}")]
    Path {
        /// Which path, from 0.
        index: usize,
        /// What is wrong with it.
        cause: String,
    },
}

impl PathFileError {
    /// `place` leads to the value in `text` that could not be read.
    pub(super) fn syntax(error: &ParseError, place: Option<&Path>, text: &str) -> Self {
        let keys: Vec<&str> = (place.into_iter().flatten())
            .filter_map(|segment| match segment {
                Segment::Map { key } | Segment::Enum { variant: key } => Some(key.as_str()),
                _ => None,
            })
            .collect();
        let rest = text.get(error.range().start..).unwrap_or_default();
        let near = quote(rest.lines().next().unwrap_or_default());
        let found = match text.get(error.range().start..error.range().end) {
            _ if near.is_empty() => "nothing".into(),
            Some("[" | "{" | "") | None => near.clone(),
            Some(value) => quote(value),
        };

        // Serde's own messages name Rust's types, so only their first words are of use.
        let message = error.kind().to_string();
        let is = |kinds: &[&str]| kinds.iter().any(|kind| message.starts_with(kind));
        let problem = match error.kind() {
            _ if is(&["invalid ", "unknown variant", "Number is out of range"]) => {
                format!("found {found}, expected {}", form_of(&keys))
            }
            _ if is(&["unknown field"]) => {
                let known = message.rsplit_once("`, expected").map_or("", |(_, known)| known);
                format!("unknown key {found}, expected{}", known.replace('`', "\""))
            }
            _ if is(&["missing field", "duplicate field"]) => {
                let problem = message.replacen("field", "key", 1).replace('`', "\"");
                format!("{problem}, expected {}", form_of(&keys))
            }
            ParseErrorKind::Custom(_) => message,
            _ if near.is_empty() => format!("{}, at the end of the file", message.to_lowercase()),
            _ => format!("{}, at {near}", message.to_lowercase()),
        };
        let place = place.map(|place| quote(&place.to_string())).filter(|place| place != ".");
        let place = place.map(|place| format!(", in {}", place.trim_end_matches(".?")));
        let (line, column) = (error.line_display(), error.column_display());
        let cause = format!("line {line}, column {column}{}: {problem}", place.unwrap_or_default());
        Self::Syntax { cause, near }
    }
}

fn quote(text: &str) -> String {
    let mut characters = text.trim_end().chars();
    let start: String = characters.by_ref().take(LONGEST_QUOTE).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

/// What a file should have under `keys`. `docs/path-file.md` lists the same forms.
fn form_of(keys: &[&str]) -> &'static str {
    match keys {
        [] | ["paths"] => r#"a list of paths, as in {"paths": [{"points": [[0, 0], [4, 2]]}]}"#,
        [.., "points"] => "a list of points, each [x, z] or [x, y, z], as in [[0, 0], [4, 2]]",
        [.., "credit" | "name"] => "text in quotes",
        [.., "closed" | "hidden" | "dash_fit" | "looping"] => "true or false",
        [.., "layer"] => "a whole number from -128 to 127",
        [.., "join"] => r#""round", "miter" or "bevel""#,
        [.., "cap"] => r#""round", "butt" or "square""#,
        [.., "color"] => {
            r##"a colour, such as "#ff4040", "#ff404080", "red" or linear [1, 0.2, 0]"##
        }
        [.., "colors"] => r##"a list of colours, one for each point, as in ["#ff4040", "red"]"##,
        [.., "widths" | "phases"] => "a list of numbers, one for each point",
        [.., "dash"] => "the lengths of dashes and gaps, as in [1, 0.5]",
        [.., "trim"] => "two distances, [from, to]",
        [.., "transform"] => {
            r#"{"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}"#
        }
        [.., "translation" | "scale"] => "[x, y, z]",
        [.., "rotation"] => "a quaternion [x, y, z, w] of length 1, such as [0, 0.707, 0, 0.707]",
        [.., "image"] => r#""a.png", or {"file": "a.png", "length": 1, "speed": 0}"#,
        [.., "file"] => r#"a file in the asset folder, such as "textures/a.png""#,
        [.., "marks"] => r#"{"start": "dot", "end": "arrow"}"#,
        [.., "dot"] => r#"{"radius": 1}"#,
        [.., "ring"] => r#"{"radius": 2, "thickness": 0.75}"#,
        [.., "arrow"] => r#"{"length": 2.5, "width": 2.5}"#,
        [.., "marks", _] | [.., "marks", _, _] => {
            r#""dot", "ring" or "arrow", or one with sizes, as in {"dot": {"radius": 1}}"#
        }
        [.., "motion"] => {
            r#"{"kind": "draw_on", "speed": 5, "ease": "CubicInOut", "looping": true}"#
        }
        [.., "comet"] => r#"{"length": 6}"#,
        [.., "kind"] | [.., "kind", _] => r#""draw_on", "erase" or {"comet": {"length": 6}}"#,
        [.., "ease"] => r#"the name of one of Bevy's ease functions, such as "CubicInOut""#,
        [.., key] => form_of_look(key),
    }
}

macro_rules! define_forms {
    ([$($name:ident: $module:ident::$look:ident,)*] [$($placed:ident: $in:ident::$kind:ident,)*] $others:tt) => {
        /// The form of the look that has this key. Any other key left is that of a number.
        fn form_of_look(key: &str) -> &'static str {
            match key {
                $(stringify!($name) => $look::FORM,)*
                $(stringify!($placed) => $kind::FORM,)*
                _ => "a number",
            }
        }
    };
}

with_looks!(define_forms);
