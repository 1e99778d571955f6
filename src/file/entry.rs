//! One path in a file, and the components that it stands for.

use bevy::{asset::AssetPath, prelude::*};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{
    motion::MotionEntry,
    placement::TransformEntry,
    values::{self, optional, required},
};
use crate::{
    looks::{color, list::with_looks, shorthand::Shorthand},
    prelude::*,
};

macro_rules! define_entry {
    ([$($name:ident: $module:ident::$look:ident,)*] [$($placed:ident: $in:ident::$kind:ident,)*] $others:tt) => {
        /// `docs/path-file.md` describes each key.
        #[derive(Clone, Debug, Default, Deserialize, Serialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct Entry {
            #[serde(skip_serializing_if = "Option::is_none")]
            name: Option<String>,
            points: Vec<Point>,
            #[serde(default, skip_serializing_if = "is_default")]
            closed: bool,
            #[serde(default = "default_width")]
            width: f32,
            #[serde(default, skip_serializing_if = "is_default")]
            height: f32,
            #[serde(default, with = "color")]
            color: Color,
            #[serde(
                default,
                deserialize_with = "values::whole_number",
                skip_serializing_if = "is_default"
            )]
            layer: i8,
            #[serde(default, deserialize_with = "required", skip_serializing_if = "is_default")]
            join: PathJoin,
            #[serde(skip_serializing_if = "Option::is_none")]
            miter_limit: Option<f32>,
            #[serde(default, deserialize_with = "required", skip_serializing_if = "is_default")]
            cap: PathCap,
            #[serde(skip_serializing_if = "Option::is_none")]
            widths: Option<PathWidths>,
            #[serde(skip_serializing_if = "Option::is_none")]
            colors: Option<PathColors>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            color_change: Option<PathColorChange>,
            #[serde(skip_serializing_if = "Option::is_none")]
            trim: Option<TrimEntry>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            fade: Option<PathFade>,
            #[serde(skip_serializing_if = "Option::is_none")]
            dash: Option<Vec<f32>>,
            #[serde(default, skip_serializing_if = "is_default")]
            dash_offset: f32,
            #[serde(default, skip_serializing_if = "is_default")]
            dash_speed: f32,
            #[serde(default, skip_serializing_if = "is_default")]
            dash_fit: bool,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            chevrons: Option<PathChevrons>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            pub image: Option<ImageEntry>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            outline: Option<PathOutline>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            feather: Option<PathFeather>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            min_pixels: Option<PathMinPixels>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            marks: Option<MarksEntry>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            waypoints: Option<PathWaypoints>,
            #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
            motion: Option<MotionEntry>,
            $(
                #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
                $name: Option<$look>,
            )*
            #[serde(default, deserialize_with = "required", skip_serializing_if = "is_default")]
            transform: TransformEntry,
            #[serde(default, skip_serializing_if = "is_default")]
            hidden: bool,
        }

        impl Entry {
            /// Takes the looks that a file holds as they are.
            fn read_listed_looks(&mut self, entity: EntityRef) {
                $(self.$name = entity.get().cloned();)*
                $(self.$placed = entity.get().cloned();)*
            }

            fn insert_listed_looks(&self, entity: &mut EntityCommands) {
                $(insert(entity, Option::clone(&self.$name));)*
                $(insert(entity, Option::clone(&self.$placed));)*
            }
        }
    };
}

with_looks!(define_entry);

fn insert(entity: &mut EntityCommands, component: Option<impl Component>) {
    if let Some(component) = component {
        entity.insert(component);
    }
}

impl Shorthand for Entry {}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn default_width() -> f32 {
    WidePath::default().width
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(into = "Vec<f32>")]
struct Point(Vec3);

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Vec::deserialize(deserializer)?[..] {
            [x, z] => Ok(Self(vec3(x, 0.0, z))),
            [x, y, z] => Ok(Self(vec3(x, y, z))),
            _ => Err(values::invalid()),
        }
    }
}

impl From<Point> for Vec<f32> {
    fn from(Point(Vec3 { x, y, z }): Point) -> Self {
        if y == 0.0 { vec![x, z] } else { vec![x, y, z] }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(transparent)]
struct TrimEntry(#[serde(deserialize_with = "values::numbers")] [f32; 2]);

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct MarksEntry {
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
    start: Option<PathMark>,
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
    end: Option<PathMark>,
}

impl Shorthand for MarksEntry {}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ImageEntry {
    #[serde(deserialize_with = "read_asset_path")]
    pub file: AssetPath<'static>,
    #[serde(default = "default_image_length")]
    length: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    speed: f32,
    /// `None` in a file that was parsed from text, and not loaded by the asset server.
    #[serde(skip)]
    pub handle: Option<Handle<Image>>,
}

impl Shorthand for ImageEntry {
    fn named(file: &str) -> Option<Self> {
        Some(Self {
            file: asset_path(file)?,
            length: default_image_length(),
            speed: 0.0,
            handle: None,
        })
    }
}

fn default_image_length() -> f32 {
    PathImage::default().length
}

fn asset_path(text: &str) -> Option<AssetPath<'static>> {
    let path = AssetPath::try_parse(text).ok()?;
    path.path().file_name().is_some().then(|| path.into_owned())
}

fn read_asset_path<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<AssetPath<'static>, D::Error> {
    asset_path(&String::deserialize(deserializer)?).ok_or_else(values::invalid)
}

impl Entry {
    /// The looks of `entity`, with the path and the transform to save for it.
    pub fn of(entity: EntityRef, path: &WidePath, transform: Transform) -> Result<Self, String> {
        let (dashes, motion) = (entity.get::<PathDashes>(), entity.get::<PathMotion>());
        let image = entity.get::<PathImage>().map(|PathImage { image, length, speed }| {
            let file = image.path().ok_or("its PathImage was not loaded from a file")?.clone();
            Ok::<_, String>(ImageEntry {
                file,
                length: *length,
                speed: *speed,
                handle: Some(image.clone()),
            })
        });
        // JSON has no infinity, and the greatest number means the same.
        let finite = |distance: f32| distance.clamp(f32::MIN, f32::MAX);
        let trim = entity.get::<PathTrim>().filter(|_| motion.is_none());
        let mut entry = Self {
            name: entity.get::<Name>().map(Name::to_string),
            points: path.points().iter().copied().map(Point).collect(),
            closed: path.closed,
            width: path.width,
            height: path.height,
            color: path.color,
            layer: path.layer,
            join: path.join,
            miter_limit: Some(finite(path.miter_limit))
                .filter(|&limit| limit != WidePath::default().miter_limit),
            cap: path.cap,
            widths: entity.get().cloned(),
            colors: entity.get().cloned(),
            trim: trim.map(|trim| TrimEntry([trim.from, trim.to].map(finite))),
            dash: dashes.map(|dashes| dashes.pattern.clone()),
            dash_offset: dashes.map_or(0.0, |dashes| dashes.offset),
            dash_speed: dashes.map_or(0.0, |dashes| dashes.speed),
            dash_fit: dashes.is_some_and(|dashes| dashes.fit),
            image: image.transpose()?,
            marks: entity.get().map(|&PathMarks { start, end }| MarksEntry { start, end }),
            motion: motion.map(TryInto::try_into).transpose()?,
            transform: transform.into(),
            hidden: entity.get() == Some(&Visibility::Hidden),
            ..default()
        };
        entry.read_listed_looks(entity);
        if let Some(change) = &mut entry.color_change {
            change.at = finite(change.at);
        }
        entry.check().and_then(|()| entry.check_numbers()).map(|()| entry)
    }

    /// JSON writes a NaN or an infinity as `null`, which would not load.
    fn check_numbers(&self) -> Result<(), String> {
        fn has_null(value: &Value) -> bool {
            match value {
                Value::Array(values) => values.iter().any(has_null),
                Value::Object(fields) => fields.values().any(has_null),
                _ => value.is_null(),
            }
        }
        let value = serde_json::to_value(self).map_err(|cause| cause.to_string())?;
        let key =
            value.as_object().and_then(|fields| fields.iter().find(|(_, value)| has_null(value)));
        key.map_or(Ok(()), |(key, _)| Err(format!("\"{key}\" has a NaN or an infinity")))
    }

    /// Finds what the file's syntax allows but no path can mean.
    pub fn check(&self) -> Result<(), String> {
        let waypoints = self.waypoints.as_ref();
        let lists = [
            ("widths", self.widths.as_ref().map(|widths| widths.len())),
            ("colors", self.colors.as_ref().map(|colors| colors.len())),
            (
                "waypoints.colors",
                waypoints.map(|waypoints| waypoints.colors.len()).filter(|&len| len > 0),
            ),
            (
                "waypoints.phases",
                waypoints.map(|waypoints| waypoints.phases.len()).filter(|&len| len > 0),
            ),
        ];
        let points = self.points.len();
        match lists
            .into_iter()
            .find_map(|(key, len)| Some((key, len.filter(|&len| len != points)?)))
        {
            Some((key, len)) => Err(format!("\"{key}\" has {len} entries for {points} points")),
            None => Ok(()),
        }
    }

    pub fn path(&self) -> WidePath {
        let mut path = WidePath::new(self.points.iter().map(|point| point.0))
            .with_closed(self.closed)
            .with_width(self.width)
            .with_height(self.height)
            .with_color(self.color)
            .with_layer(self.layer)
            .with_join(self.join)
            .with_cap(self.cap);
        path.miter_limit = self.miter_limit.unwrap_or(path.miter_limit);
        path
    }

    pub fn insert_looks(&self, entity: &mut EntityCommands, assets: &AssetServer) {
        self.insert_listed_looks(entity);
        let (offset, speed, fit) = (self.dash_offset, self.dash_speed, self.dash_fit);
        let image = self.image.as_ref();
        insert(entity, self.name.clone().map(Name::new));
        insert(entity, self.widths.clone());
        insert(entity, self.colors.clone());
        insert(entity, self.trim.map(|TrimEntry([from, to])| PathTrim { from, to }));
        insert(entity, self.dash.clone().map(|pattern| PathDashes { pattern, offset, speed, fit }));
        insert(
            entity,
            image.map(|image| PathImage {
                image: image.handle.clone().unwrap_or_else(|| assets.load(&image.file)),
                length: image.length,
                speed: image.speed,
            }),
        );
        insert(entity, self.marks.map(|MarksEntry { start, end }| PathMarks { start, end }));
        insert(entity, self.hidden.then_some(Visibility::Hidden));
        entity.insert(Transform::from(self.transform));
        insert(entity, self.motion.map(PathMotion::from));
    }
}
