//! One path in a file, and the components that it stands for.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{looks::color, prelude::*};

/// `docs/path-file.md` describes each key.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a path: an object with \"points\"")]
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
    #[serde(default, skip_serializing_if = "is_default")]
    layer: i8,
    #[serde(default, skip_serializing_if = "is_default")]
    join: PathJoin,
    #[serde(skip_serializing_if = "Option::is_none")]
    miter_limit: Option<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    cap: PathCap,
    #[serde(skip_serializing_if = "Option::is_none")]
    widths: Option<PathWidths>,
    #[serde(skip_serializing_if = "Option::is_none")]
    colors: Option<PathColors>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color_change: Option<PathColorChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trim: Option<[f32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fade: Option<PathFade>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dash: Option<Vec<f32>>,
    #[serde(default, skip_serializing_if = "is_default")]
    dash_offset: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    dash_speed: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    dash_fit: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    chevrons: Option<PathChevrons>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<ImageEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<PathOutline>,
    #[serde(skip_serializing_if = "Option::is_none")]
    feather: Option<PathFeather>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_pixels: Option<PathMinPixels>,
    #[serde(skip_serializing_if = "Option::is_none")]
    marks: Option<PathMarks>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waypoints: Option<PathWaypoints>,
    #[serde(skip_serializing_if = "Option::is_none")]
    motion: Option<super::motion::MotionEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lit: Option<PathLit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    see_through: Option<PathSeeThrough>,
    #[serde(default, skip_serializing_if = "is_default")]
    transform: TransformEntry,
    #[serde(default, skip_serializing_if = "is_default")]
    hidden: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn default_width() -> f32 {
    WidePath::default().width
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "Vec<f32>", into = "Vec<f32>")]
struct Point(Vec3);

impl TryFrom<Vec<f32>> for Point {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        match numbers[..] {
            [x, z] => Ok(Self(vec3(x, 0.0, z))),
            [x, y, z] => Ok(Self(vec3(x, y, z))),
            _ => Err(format!(
                "a point is [x, z] or [x, y, z], but this one has {} numbers",
                numbers.len()
            )),
        }
    }
}

impl From<Point> for Vec<f32> {
    fn from(Point(Vec3 { x, y, z }): Point) -> Self {
        if y == 0.0 { vec![x, z] } else { vec![x, y, z] }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ImageEntry {
    /// An asset path, as given to the asset server.
    pub file: String,
    length: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    speed: f32,
    #[serde(skip)]
    pub handle: Handle<Image>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct TransformEntry {
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl From<Transform> for TransformEntry {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }
}

impl Default for TransformEntry {
    fn default() -> Self {
        Transform::IDENTITY.into()
    }
}

impl Entry {
    /// `None` if the entity has no path. `transform` is the one to save.
    pub fn of(entity: EntityRef, transform: Transform) -> Option<Result<Self, String>> {
        let path: &WidePath = entity.get()?;
        let (dashes, motion) = (entity.get::<PathDashes>(), entity.get::<PathMotion>());
        let image = entity.get::<PathImage>().map(|PathImage { image, length, speed }| {
            let file = image.path().ok_or("its PathImage was not loaded from a file")?.to_string();
            Ok::<_, String>(ImageEntry {
                file,
                length: *length,
                speed: *speed,
                handle: image.clone(),
            })
        });
        // JSON has no infinity, and the greatest number means the same.
        let finite = |distance: f32| distance.clamp(f32::MIN, f32::MAX);
        let trim = entity.get::<PathTrim>().filter(|_| motion.is_none());
        let entry = || {
            let entry = Self {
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
                color_change: entity.get().map(|&PathColorChange { at, color }| PathColorChange {
                    at: finite(at),
                    color,
                }),
                trim: trim.map(|trim| [trim.from, trim.to].map(finite)),
                fade: entity.get().copied(),
                dash: dashes.map(|dashes| dashes.pattern.clone()),
                dash_offset: dashes.map_or(0.0, |dashes| dashes.offset),
                dash_speed: dashes.map_or(0.0, |dashes| dashes.speed),
                dash_fit: dashes.is_some_and(|dashes| dashes.fit),
                chevrons: entity.get().copied(),
                image: image.transpose()?,
                outline: entity.get().copied(),
                feather: entity.get().copied(),
                min_pixels: entity.get().copied(),
                marks: entity.get().copied(),
                waypoints: entity.get().cloned(),
                motion: motion.map(TryInto::try_into).transpose()?,
                lit: entity.get().copied(),
                see_through: entity.get().copied(),
                transform: transform.into(),
                hidden: entity.get() == Some(&Visibility::Hidden),
            };
            entry.check().and_then(|()| entry.check_numbers()).map(|()| entry)
        };
        Some(entry())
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
        if !Quat::from_array(self.transform.rotation).is_normalized() {
            return Err(
                "\"transform.rotation\" is not a quaternion [x, y, z, w] of length 1".into()
            );
        }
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

    pub fn insert_looks(&self, entity: &mut EntityCommands) {
        fn insert(entity: &mut EntityCommands, component: Option<impl Component>) {
            if let Some(component) = component {
                entity.insert(component);
            }
        }
        let (offset, speed, fit) = (self.dash_offset, self.dash_speed, self.dash_fit);
        let image = self.image.as_ref();
        insert(entity, self.name.clone().map(Name::new));
        insert(entity, self.widths.clone());
        insert(entity, self.colors.clone());
        insert(entity, self.color_change);
        insert(entity, self.trim.map(|[from, to]| PathTrim { from, to }));
        insert(entity, self.fade);
        insert(entity, self.dash.clone().map(|pattern| PathDashes { pattern, offset, speed, fit }));
        insert(entity, self.chevrons);
        insert(
            entity,
            image.map(|image| PathImage {
                image: image.handle.clone(),
                length: image.length,
                speed: image.speed,
            }),
        );
        insert(entity, self.outline);
        insert(entity, self.feather);
        insert(entity, self.min_pixels);
        insert(entity, self.marks);
        insert(entity, self.lit);
        insert(entity, self.hidden.then_some(Visibility::Hidden));
        let TransformEntry { translation, rotation, scale } = self.transform;
        entity.insert(Transform {
            translation: translation.into(),
            rotation: Quat::from_array(rotation),
            scale: scale.into(),
        });
        insert(entity, self.see_through);
        insert(entity, self.waypoints.clone());
        insert(entity, self.motion.map(PathMotion::from));
    }
}
