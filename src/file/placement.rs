//! A path's transform in a file.

use bevy::{math::Affine3A, prelude::*};
use serde::{Deserialize, Deserializer, Serialize};

use super::values;
use crate::WidePath;
use crate::looks::shorthand::Shorthand;

/// How far from 1 the length of a typed quaternion may be: enough for `[0, 0.7, 0, 0.7]`.
const TYPED_LENGTH_SLACK: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TransformEntry {
    #[serde(deserialize_with = "values::numbers")]
    translation: [f32; 3],
    #[serde(deserialize_with = "read_rotation")]
    rotation: [f32; 4],
    #[serde(deserialize_with = "values::numbers")]
    scale: [f32; 3],
}

impl Shorthand for TransformEntry {}

impl From<Transform> for TransformEntry {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        let rotation = normalized(rotation).into();
        Self { translation: translation.into(), rotation, scale: scale.into() }
    }
}

impl From<TransformEntry> for Transform {
    fn from(TransformEntry { translation, rotation, scale }: TransformEntry) -> Self {
        let rotation = Quat::from_array(rotation);
        Self { translation: translation.into(), rotation, scale: scale.into() }
    }
}

impl Default for TransformEntry {
    fn default() -> Self {
        Transform::IDENTITY.into()
    }
}

fn read_rotation<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[f32; 4], D::Error> {
    let rotation = Quat::from_array(values::numbers(deserializer)?);
    let is_meant = (rotation.length() - 1.0).abs() <= TYPED_LENGTH_SLACK;
    is_meant.then(|| normalized(rotation).into()).ok_or_else(values::invalid)
}

/// A rotation that has drifted or was typed in short, at length 1. Any other keeps its very bits.
fn normalized(rotation: Quat) -> Quat {
    if rotation.is_normalized() { rotation } else { rotation / rotation.length() }
}

/// A transform and a path that together draw what `path` does under `placing`.
///
/// A turned child of an unevenly scaled parent is sheared, which a [`Transform`] cannot be. Its
/// points are then turned about Y until the two axes of its plane are square to each other.
pub(super) fn without_shear(path: &WidePath, placing: Affine3A) -> (Transform, Option<WidePath>) {
    let [x, y, z] = [placing.x_axis, placing.y_axis, placing.z_axis].map(Vec3::from);
    let is_square = |a: Vec3, b: Vec3| a.dot(b).abs() <= 1e-5 * a.length() * b.length();
    if is_square(x, z) && is_square(x, y) && is_square(y, z) && placing.matrix3.determinant() != 0.0
    {
        return (GlobalTransform::from(placing).compute_transform(), None);
    }
    let angle =
        if is_square(x, z) { 0.0 } else { (2.0 * x.dot(z) / (x.dot(x) - z.dot(z))).atan() / 2.0 };
    let (sin, cos) = angle.sin_cos();
    let (x, z) = (x * cos + z * sin, z * cos - x * sin);
    // An axis of no length may point any way that is square to the other.
    let right = x.normalize_or(z.normalize_or(Vec3::Z).any_orthonormal_vector());
    let back = z.reject_from_normalized(right).normalize_or(right.any_orthonormal_vector());
    let up = back.cross(right);
    let transform = Transform {
        translation: placing.translation.into(),
        rotation: Quat::from_mat3(&Mat3::from_cols(right, up, back)),
        scale: vec3(x.length(), y.dot(up), z.length()),
    };

    let coordinate =
        |offset: Vec3, axis: Vec3| offset.dot(axis) / axis.dot(axis).max(f32::MIN_POSITIVE);
    let mut turned = path.clone();
    for point in turned.points_mut() {
        let offset = placing.transform_vector3(*point + Vec3::Y * path.height);
        (point.x, point.z) = (coordinate(offset, x), coordinate(offset, z));
    }
    (transform, Some(turned))
}
