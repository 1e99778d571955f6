//! All that the renderer keeps of one path.

use core::{hash::BuildHasher, mem::discriminant};

use bevy::{
    camera::visibility::RenderLayers, math::Affine3A, platform::hash::FixedHasher, prelude::*,
};

use super::{
    Tables,
    drape::{Drape, Setting},
    looks::{self, Looks},
    paint::{Features, Paint, Skin},
    pieces::{Piece, Pieces},
    stretch::{Stretch, Track},
};
use crate::{
    ground::Ground,
    render::layout::*,
    source::{Fault, SourceItem, check_transform},
};

/// The part of a record that only paths with looks have.
pub(in crate::render) struct Styled {
    row: u32,
    pub looks: Looks,
    pub skin: Skin,
    pub drape: Drape,
}

pub(in crate::render) struct Record {
    pub entity: Entity,
    pub is_shown: bool,
    /// `None` for the default layer, which saves a comparison for nearly all paths.
    pub render_layers: Option<Box<RenderLayers>>,
    pub paint: Paint,
    /// From the space of its points, so with its height.
    pub world_from_points: Affine3A,
    /// The most that the transform stretches a length.
    pub scale: f32,
    pub half_width: f32,
    height: f32,
    pub is_closed: bool,
    pub pieces: Pieces,
    pub styled: Option<Box<Styled>>,
    /// The last one that was logged.
    fault: Option<Box<Fault>>,
}

impl Record {
    pub fn new(entity: Entity) -> Self {
        Self {
            entity,
            is_shown: false,
            render_layers: None,
            paint: Paint::default(),
            world_from_points: Affine3A::IDENTITY,
            scale: 1.0,
            half_width: 0.0,
            height: 0.0,
            is_closed: false,
            pieces: Pieces::default(),
            styled: None,
            fault: None,
        }
    }

    /// `row` is the path's row of the style table.
    pub fn update(
        &mut self,
        row: u32,
        source: &SourceItem,
        ground: Option<&Ground>,
        tables: &mut Tables,
        frame: u32,
    ) {
        self.is_shown = false;
        // A hidden path catches up when it is shown again.
        if !source.is_visible() {
            if source.has_lists() {
                self.pieces.release(&mut tables.pool);
            }
            return;
        }
        let fault = match self
            .read(row, source, tables, frame)
            .and_then(|()| self.drape(source, ground, tables))
        {
            Ok(()) => self.styled.as_ref().and_then(|styled| styled.looks.fault),
            Err(fault) => {
                self.is_shown = false;
                self.pieces.release(&mut tables.pool);
                Some(fault)
            }
        };
        if fault.as_ref().map(discriminant) != self.fault.as_deref().map(discriminant) {
            fault.inspect(|fault| warn!("the WidePath of entity {} {fault}", self.entity));
            self.fault = fault.map(Box::new);
        }
    }

    /// Moves the path with no other work, if that is enough, and returns whether it was.
    #[inline]
    pub fn slide(&mut self, row: u32, transform: &GlobalTransform, tables: &mut Tables) -> bool {
        // Of a transform, the looks hold only its Y axis.
        let keeps_looks = |styled: &Styled| {
            !styled.skin.features.is_draped
                && transform.affine().y_axis == self.world_from_points.y_axis
        };
        let is_enough = self.is_shown
            && self.styled.as_deref().is_none_or(keeps_looks)
            && check_transform(transform).is_ok();
        if is_enough {
            self.place(transform, tables.styles.edit(row));
        }
        is_enough
    }

    #[inline]
    fn place(&mut self, transform: &GlobalTransform, style: &mut [Texel]) {
        let Affine3A { matrix3: axes, translation } = transform.affine();
        let origin = translation + axes.y_axis * (self.height + self.pieces.lift());
        if axes != self.world_from_points.matrix3 {
            self.scale = greatest_stretch(axes);
        }
        self.world_from_points =
            Affine3A { matrix3: axes, translation: translation + axes.y_axis * self.height };
        let lies_level =
            self.pieces.level.is_some() && axes.x_axis.y == 0.0 && axes.z_axis.y == 0.0;
        self.paint.level = lies_level.then_some(origin.y);
        for (texel, vector) in
            [(STYLE_X_AXIS, axes.x_axis), (STYLE_Z_AXIS, axes.z_axis), (STYLE_ORIGIN, origin)]
        {
            style[texel as usize][..3].copy_from_slice(&vector.to_array().map(f32::to_bits));
        }
    }

    /// Follows a new trim with no other work, if that is enough, and returns whether it was.
    pub fn slide_marks(&mut self, source: &SourceItem, tables: &mut Tables) -> bool {
        let Some(Styled { row, looks, skin, .. }) = self.styled.as_deref_mut() else {
            return false;
        };
        let has_draped_marks = skin.features.is_draped && source.marks.is_some();
        if !self.is_shown || looks.stretch.is_none() || has_draped_marks {
            return false;
        }
        let Ok(Some(stretch)) = Stretch::encode(source, &self.pieces, tables.looks.edit(*row))
        else {
            return false;
        };
        tables.stretches.edit(*row)[0] = stretch.texel();
        looks.stretch = Some(stretch);
        true
    }

    pub(super) fn track(&self) -> Option<Track> {
        let Styled { row, looks, .. } = self.styled.as_deref().filter(|_| self.is_shown)?;
        looks.stretch?.track(*row, self.pieces.length as f32, self.is_closed, looks.marks)
    }

    /// The lowest `y` of its centre line, in the world.
    pub fn floor(&self) -> f32 {
        let Affine3A { matrix3: axes, .. } = self.world_from_points;
        let of_piece = |piece: &Piece| {
            let drop = vec2(axes.x_axis.y, axes.z_axis.y).length() * piece.radius
                + axes.y_axis.y.abs() * (piece.centre.y - piece.floor);
            let own = self.world_from_points.transform_point3(piece.centre).y - drop;
            piece.cover.as_ref().map_or(own, |cover| cover.floor)
        };
        self.pieces.list.iter().map(of_piece).fold(f32::INFINITY, f32::min)
    }

    pub fn release(&mut self, tables: &mut Tables) {
        self.pieces.release(&mut tables.pool);
        self.release_looks(tables);
    }

    #[inline]
    fn release_looks(&mut self, tables: &mut Tables) {
        if let Some(mut styled) = self.styled.take() {
            styled.drape.release(&mut self.pieces, tables);
            tables.looks.release(styled.row);
            tables.stretches.release(styled.row);
        }
    }

    fn read(
        &mut self,
        row: u32,
        source: &SourceItem,
        tables: &mut Tables,
        frame: u32,
    ) -> Result<(), Fault> {
        let path = source.path;
        let color = source.check_stroke()?;
        self.pieces.update(source, &mut tables.pool, frame)?;

        self.height = path.height;
        self.half_width = path.width / 2.0;
        self.is_closed = path.line().closed;
        if self.render_layers.as_deref() != source.render_layers {
            self.render_layers = source.render_layers.cloned().map(Box::new);
        }
        self.paint = Paint {
            layer: path.layer,
            alpha: color[3],
            is_uneven: false,
            is_layered: false,
            colors: FixedHasher.hash_one(bytemuck::cast::<_, [u64; 2]>(color)),
            level: None,
        };

        let mut looks_address = 0;
        if source.has_looks() || self.pieces.level.is_none() {
            looks_address = self.read_looks(source, tables)? * LOOKS_TEXELS;
        } else {
            self.release_looks(tables);
        }
        let style = tables.styles.edit(row);
        style[STYLE_X_AXIS as usize][3] = self.half_width.to_bits();
        style[STYLE_Z_AXIS as usize][3] = looks_address;
        style[STYLE_COLOR as usize] = float_texel(color);
        self.place(source.transform, style);

        self.is_shown = self.paint.alpha > 0.0 && (path.width > 0.0 || source.waypoints.is_some());
        Ok(())
    }

    fn drape(
        &mut self,
        source: &SourceItem,
        ground: Option<&Ground>,
        tables: &mut Tables,
    ) -> Result<(), Fault> {
        let Some(Styled { looks, skin, drape, .. }) = self.styled.as_deref_mut() else {
            return Ok(());
        };
        skin.features.is_draped = ground.is_some();
        let Some(ground) = ground else {
            drape.release(&mut self.pieces, tables);
            return Ok(());
        };
        self.paint.level = None;
        let setting =
            Setting { ground, world_from_points: self.world_from_points, scale: self.scale };
        drape.update(source, looks, &mut self.pieces, setting, tables)
    }

    /// Returns the path's row of the looks table.
    #[inline(never)]
    fn read_looks(&mut self, source: &SourceItem, tables: &mut Tables) -> Result<u32, Fault> {
        let (mut texels, looks) = looks::encode(source, &self.pieces)?;
        if let Some(old) = &self.styled {
            looks::keep_phases(tables.looks.edit(old.row), &mut texels, tables.ticks);
        }
        let row = match &self.styled {
            Some(styled) => styled.row,
            None => {
                // The two tables give and take rows together, so their rows agree.
                // They share a texture too, where a stretch takes one texel beside each row of looks.
                let max_lines = tables.pool.max_lines / (LOOKS_TEXELS + 1) * LOOKS_TEXELS;
                let row = tables
                    .looks
                    .allocate(max_lines)
                    .and_then(|_| tables.stretches.allocate(max_lines));
                row.ok_or(Fault::NoRoom("looks"))?
            }
        };
        tables.looks.edit(row).copy_from_slice(&texels);
        tables.stretches.edit(row)[0] = looks.stretch.unwrap_or_default().texel();

        let variety = looks.is_varied.then_some(source.order.number);
        let sheen =
            source.lit.map(|lit| [lit.perceptual_roughness, lit.reflectance].map(f32::to_bits));
        self.paint.colors = FixedHasher.hash_one((
            self.paint.colors,
            texels[LOOKS_OUTLINE_COLOR as usize],
            variety,
            sheen,
        ));
        self.paint.alpha = looks.alphas.1;
        self.paint.is_uneven = looks.alphas.0 < looks.alphas.1;
        self.paint.is_layered = looks.is_layered;
        let skin = Skin {
            features: Features { has_looks: true, is_draped: false, is_lit: source.lit.is_some() },
            shows_hidden_part: source.see_through.is_some(),
            material: source.material.map(|material| material.0.id()),
            image: source.image.map(|image| image.image.id()),
        };
        match &mut self.styled {
            Some(old) => (old.looks, old.skin) = (looks, skin),
            None => self.styled = Some(Box::new(Styled { row, looks, skin, drape: default() })),
        }
        Ok(row)
    }
}

/// A bound from the rows of the Gram matrix, which is exact unless the transform shears.
fn greatest_stretch(axes: Mat3A) -> f32 {
    let gram = (axes.transpose() * axes).abs();
    (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt()
}
