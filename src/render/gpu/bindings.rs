//! Finds the pipelines and bind groups for a view's draws.

use bevy::{
    ecs::system::SystemParam,
    pbr::MeshPipelineKey,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::{FallbackImage, GpuImage},
    },
};

use super::{
    pipelines::{PASS_UNIFORMS_SIZE, Pipelines, tables_layout},
    view::{BoundView, PASS_STRIDE},
};
use crate::render::{
    frame::Frame,
    layout::{ALL_LOOKS, PRIMITIVES, Pass},
    variant::{Features, Variant},
    views::ViewDraws,
};

const PASSES: [Pass; 4] = [Pass::Opaque, Pass::DepthPrepass, Pass::Paint, Pass::Occluded];

#[derive(SystemParam)]
pub(super) struct Binder<'w, 's> {
    pub pipelines: Pipelines<'w>,
    images: Res<'w, RenderAssets<GpuImage>>,
    fallback_image: Res<'w, FallbackImage>,
    assets: Res<'w, AssetServer>,
    device: Res<'w, RenderDevice>,
    queue: Res<'w, RenderQueue>,
    reported_images: Local<'s, HashSet<AssetId<Image>>>,
}

impl Binder<'_, '_> {
    /// `uniforms` is the view's buffer from the last frame.
    pub fn bind(
        &mut self,
        key: MeshPipelineKey,
        draws: ViewDraws,
        frame: &Frame,
        uniforms: Option<Buffer>,
    ) -> BoundView {
        // These are compiled from the start, so that a first path or look shows at once.
        let with_looks =
            Variant { features: Features { looks: ALL_LOOKS, ..default() }, ..default() };
        for (variant, primitives) in
            [(Variant::default(), &PRIMITIVES[..2]), (with_looks, &PRIMITIVES)]
        {
            primitives
                .iter()
                .for_each(|&primitive| _ = self.pipelines.get(key, variant, primitive, false));
        }
        let mut found = HashMap::new();
        let pipelines = draws.draws.iter().map(|draw| {
            let (variant, is_occluded) =
                (draws.variants[draw.variant].0, draw.pass == Pass::Occluded);
            *found.entry((draw.variant, draw.primitive, is_occluded)).or_insert_with(|| {
                let general = Variant { features: variant.features.general(), ..variant };
                // A path of this kind may gain joins or marks at any time.
                let primitives = PRIMITIVES.into_iter().filter(|_| general.features.looks != 0);
                primitives.for_each(|primitive| {
                    _ = self.pipelines.get(key, general, primitive, is_occluded)
                });
                let [own, general] = [variant, general]
                    .map(|variant| self.pipelines.get(key, variant, draw.primitive, is_occluded));
                Some([own?, general?])
            })
        });
        let pipelines = pipelines.collect();

        let uniforms = uniforms.unwrap_or_else(|| {
            self.device.create_buffer(&BufferDescriptor {
                label: Some("wide_path_passes"),
                size: PASSES.len() as u64 * u64::from(PASS_STRIDE),
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        if !draws.draws.is_empty() {
            let passes = PASSES.map(|pass| {
                let mut words = [0; PASS_STRIDE as usize / size_of::<u32>()];
                words[..3].copy_from_slice(&[pass as u32, frame.ticks, draws.key_shift]);
                words[3..6].copy_from_slice(&frame.table_starts);
                words
            });
            self.queue.write_buffer(&uniforms, 0, bytemuck::cast_slice(&passes));
        }
        let mut by_image = HashMap::new();
        let tables = draws.variants.iter().map(|&(Variant { image, .. }, example)| {
            by_image
                .entry(image)
                .or_insert_with(|| self.tables(image, example, frame, &uniforms))
                .clone()
        });
        let tables = tables.collect();
        BoundView {
            draws,
            pipelines,
            tables,
            uniforms,
            instances: frame.gpu.instances.clone(),
            covered_tiers: default(),
        }
    }

    /// `None` while the image is not ready, and for one that has a fault, which is logged once.
    fn tables(
        &mut self,
        image: Option<AssetId<Image>>,
        example: Entity,
        frame: &Frame,
        uniforms: &Buffer,
    ) -> Option<BindGroup> {
        if let Some(image) = image {
            if let Some(fault) = self.fault_of(image) {
                if self.reported_images.insert(image) {
                    let file =
                        self.assets.get_path(image).map_or_default(|file| format!(", {file},"));
                    warn!(
                        "the WidePath of entity {example} is not drawn: its PathImage{file} {fault}"
                    );
                }
                return None;
            }
            self.reported_images.remove(&image);
        }
        let image = image.map_or(Some(&self.fallback_image.d2), |image| self.images.get(image))?;
        let [strips, styles, looks, draw_list, terrain] =
            frame.gpu.textures.each_ref().map(|(_, view)| view);
        let pass = BufferBinding { buffer: uniforms, offset: 0, size: PASS_UNIFORMS_SIZE };
        let entries =
            (pass, strips, styles, looks, draw_list, terrain, &image.texture_view, &image.sampler);
        let layout = self.pipelines.cache.get_bind_group_layout(&tables_layout());
        Some(self.device.create_bind_group(
            "wide_path_tables",
            &layout,
            &BindGroupEntries::sequential(entries),
        ))
    }

    /// Why an image cannot be bound, if it has loaded and cannot. Trying would quit the game.
    fn fault_of(&self, image: AssetId<Image>) -> Option<String> {
        let GpuImage { texture, texture_view_descriptor: view, .. } = self.images.get(image)?;
        let format = view.as_ref().and_then(|view| view.format).unwrap_or(texture.format());
        let is_flat = texture.dimension() == TextureDimension::D2
            && texture.sample_count() == 1
            && (view.as_ref().and_then(|view| view.dimension))
                .map_or(texture.depth_or_array_layers() == 1, |of| of == TextureViewDimension::D2);
        let usage = view.as_ref().and_then(|view| view.usage).filter(|usage| !usage.is_empty());
        let filtered = TextureSampleType::Float { filterable: true };
        if !is_flat {
            Some("is not a single 2D image".into())
        } else if format.sample_type(None, Some(self.device.features())) != Some(filtered) {
            Some(format!(
                "has the format {format:?}, which cannot be filtered. Save it with 8 bits a channel"
            ))
        } else if !usage.unwrap_or(texture.usage()).contains(TextureUsages::TEXTURE_BINDING) {
            Some("lacks `TextureUsages::TEXTURE_BINDING`".into())
        } else {
            None
        }
    }
}
