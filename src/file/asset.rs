//! A path file in memory.

use bevy::prelude::*;

use super::entry::Entry;

/// The contents of a `*.paths.json` file. Spawn its paths with [`PathFileRoot`](crate::PathFileRoot).
#[derive(Asset, TypePath, Clone, Debug)]
pub struct PathFile {
    /// Whom the data comes from.
    pub credit: Option<String>,
    pub(super) paths: Vec<Entry>,
}
