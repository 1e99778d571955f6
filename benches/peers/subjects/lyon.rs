//! A line as one mesh from lyon, with its look built in.

use bevy::prelude::*;
use lyon_tessellation::{
    BuffersBuilder, LineCap, LineJoin, StrokeOptions, StrokeTessellator, StrokeVertex,
    VertexBuffers,
    math::point,
    path::{Path, iterator::FromPolyline},
};

use crate::game::{self, Game, Line, Look, on_ground};

/// What a mesh is made from. A vertex has its distance along the line, its side, and its own colour.
#[derive(Default)]
pub struct Strokes(VertexBuffers<(Vec3, Vec2, Option<LinearRgba>), u32>);

impl Strokes {
    fn add(
        &mut self,
        points: impl Iterator<Item = Vec2>,
        options: &StrokeOptions,
        place: impl Fn(Vec2) -> Vec3,
        color: Option<LinearRgba>,
    ) {
        let mut output = BuffersBuilder::new(&mut self.0, |vertex: StrokeVertex| {
            let along = vec2(vertex.advancement(), vertex.side().to_f32());
            (place(vertex.position().to_array().into()), along, color)
        });
        let events = FromPolyline::open(points.map(|at| point(at.x, at.y)));
        StrokeTessellator::new()
            .tessellate(events, options, &mut output)
            .expect("the line is finite");
    }

    fn add_swelling(&mut self, points: &[Vec2], options: &StrokeOptions) {
        let mut path = Path::builder_with_attributes(1);
        for (index, at) in points.iter().enumerate() {
            let (at, factor) =
                (point(at.x, at.y), [game::swell(index as f32 / points.len() as f32)]);
            _ = if index == 0 { path.begin(at, &factor) } else { path.line_to(at, &factor) };
        }
        path.end(false);
        let mut output = BuffersBuilder::new(&mut self.0, |vertex: StrokeVertex| {
            (on_ground(vertex.position().to_array().into()), Vec2::ZERO, None)
        });
        let options = options.with_variable_line_width(0);
        StrokeTessellator::new()
            .tessellate_path(&path.build(), &options, &mut output)
            .expect("the line is finite");
    }
}

/// Whether a line's mesh has a colour at each vertex, and so needs a white material.
pub fn has_vertex_colors(line: &Line) -> bool {
    matches!(line.look, Look::Chevrons | Look::Fade | Look::Colors | Look::Outline)
}

pub fn mesh(line: &Line, game: &Game) -> Mesh {
    let (points, width, mut strokes) = (line.shown(game.change), line.width, Strokes::default());
    let cap = match line.look {
        Look::ButtCaps => LineCap::Butt,
        Look::SquareCaps => LineCap::Square,
        _ => LineCap::Round,
    };
    let quarter_pixel = width / game.width_in_pixels / 4.0;
    let options = StrokeOptions::tolerance(quarter_pixel)
        .with_line_width(width)
        .with_line_join(LineJoin::Round)
        .with_line_cap(cap);
    // What is painted on a line, or under it, lies a little apart so that depth orders it.
    let raised = |by: f32| move |at: Vec2| on_ground(at) + Vec3::Y * (line.offset.y + by * width);
    let length = if line.look == Look::Plain { 0.0 } else { line.length() };
    let mut add_part =
        |range: [f32; 2]| strokes.add(part(points, range), &options, raised(0.0), None);
    match (line.look, game.hills) {
        (Look::Trim, _) => add_part(game::TRIM.map(|share| share * length)),
        (Look::Arrowhead, _) => add_part([0.0, length - 2.5 * width]),
        (Look::Dashes, _) => {
            let [dash, gap] = game::DASH.map(|size| size * width);
            every(dash + gap, length).for_each(|from| add_part([from, from + dash]));
        }
        (Look::Widths, _) => strokes.add_swelling(points, &options),
        (Look::Draped, Some(hills)) => {
            strokes.add(
                in_steps(points, game::cell_size(hills)),
                &options,
                |at| game::on_hills(hills, at),
                None,
            );
        }
        _ => strokes.add(points.iter().copied(), &options, raised(0.0), None),
    }

    let chord = |range| Some((part(points, range).next()?, part(points, range).last()?));
    match line.look {
        Look::Outline => {
            let wider = options.with_line_width(width * (1.0 + 2.0 * game::OUTLINE));
            strokes.add(points.iter().copied(), &wider, raised(-0.1), Some(LinearRgba::WHITE));
        }
        Look::Chevrons => {
            let arms = StrokeOptions::tolerance(quarter_pixel).with_line_width(0.18 * width);
            for (from, to) in every(game::CHEVRON_SPACING * width, length)
                .filter_map(|at| chord([at, at + 0.35 * width]))
            {
                let side = (to - from).perp();
                strokes.add(
                    [from + side, to, from - side].into_iter(),
                    &arms,
                    raised(0.1),
                    Some(LinearRgba::BLACK),
                );
            }
        }
        Look::Arrowhead => {
            if let Some((base, tip)) = chord([length - 2.5 * width, length]) {
                let (first, wing) = (strokes.0.vertices.len() as u32, (tip - base).perp() / 2.0);
                strokes.0.vertices.extend(
                    [base + wing, tip, base - wing].map(|at| (raised(0.0)(at), Vec2::ZERO, None)),
                );
                strokes.0.indices.extend(first..first + 3);
            }
        }
        _ => {}
    }

    let VertexBuffers { vertices, indices } = strokes.0;
    let mut mesh =
        super::meshes::flat_mesh(vertices.iter().map(|vertex| vertex.0).collect(), indices);
    if has_vertex_colors(line) {
        let colors = vertices.iter().map(|&(_, along, own)| {
            let (color, share) = (own.unwrap_or(line.color).with_alpha(1.0), along.x / length);
            match line.look {
                Look::Fade => color.with_alpha((2.0 * share).min(1.0)),
                Look::Colors => (color * game::swell(share)).with_alpha(1.0),
                _ => color,
            }
        });
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_COLOR,
            colors.map(LinearRgba::to_vec4).collect::<Vec<_>>(),
        );
    }
    if line.look == Look::Image {
        let uvs = vertices
            .iter()
            .map(|&(_, along, _)| along / vec2(game::IMAGE_LENGTH * width, 2.0) + vec2(0.0, 0.5));
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs.collect::<Vec<_>>());
    }
    mesh
}

fn every(step: f32, length: f32) -> impl Iterator<Item = f32> {
    (0..(length / step).ceil() as u32).map(move |index| index as f32 * step)
}

/// The points of a line between two distances.
fn part(points: &[Vec2], [from, to]: [f32; 2]) -> impl Iterator<Item = Vec2> {
    let segments = points.array_windows().scan(0.0, move |distance, &[start, end]: &[Vec2; 2]| {
        let (before, length) = (*distance, start.distance(end));
        *distance += length;
        let at = |distance: f32| start.lerp(end, ((distance - before) / length).clamp(0.0, 1.0));
        (before < to).then(|| {
            [(before <= from).then(|| at(from)), Some(at(to))]
                .map(|at| at.filter(|_| *distance > from))
        })
    });
    segments.flatten().flatten()
}

/// A mesh needs a point in each cell to follow a terrain.
fn in_steps(points: &[Vec2], step: f32) -> impl Iterator<Item = Vec2> {
    let along = points.array_windows().flat_map(move |&[start, end]| {
        let count = (start.distance(end) / step).ceil();
        (0..count as u32).map(move |index| start.lerp(end, index as f32 / count))
    });
    along.chain(points.last().copied())
}
