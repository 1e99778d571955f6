//! Writes a file without replacing anyone's work unasked.

use std::path::{Path, PathBuf};

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde::de::IgnoredAny;

use crate::{PathFile, file::save::replace_file};

/// It lasts as long as one review, so that a warning is never far behind.
#[derive(Default)]
pub(super) struct Writer {
    /// The file that it last warned of, and what that held.
    warned_of: Option<(PathBuf, Vec<u8>)>,
}

impl Writer {
    /// A file that holds anything but the `expected` paths takes a second call to replace.
    pub fn write(
        &mut self,
        text: &str,
        target: &Path,
        expected: Option<&PathFile>,
    ) -> Result<(), Box<dyn core::error::Error>> {
        if let Ok(bytes) = std::fs::read(target)
            && let Some(loss) = loss_of(&bytes, expected)
        {
            let on_disk = Some((target.into(), bytes));
            if self.warned_of != on_disk {
                self.warned_of = on_disk;
                return Err(format!("{loss}. Write again to replace it").into());
            }
        }
        Ok(replace_file(target, text)?)
    }
}

/// What replacing a file would lose, if it has more than the `expected` paths in any layout.
fn loss_of(bytes: &[u8], expected: Option<&PathFile>) -> Option<&'static str> {
    let text = str::from_utf8(bytes).unwrap_or_default().trim_start_matches('\u{feff}');
    let tidied = text.parse::<PathFile>().ok().and_then(|file| file.to_text().ok());
    if tidied.is_none() || tidied != expected.and_then(|file| file.to_text().ok()) {
        return Some("it holds something other than what was loaded");
    }
    let no_comments = ParseOptions { allow_comments: false, ..Default::default() };
    let has_comments = parse_to_serde_value::<IgnoredAny>(text, &no_comments).is_err();
    has_comments.then_some("it has comments, which saving drops")
}
