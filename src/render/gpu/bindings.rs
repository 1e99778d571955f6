//! Finds the pipelines and bind groups for a view's draws.

use bevy::{
    core_pipeline::core_3d::Transparent3d,
    ecs::system::SystemParam,
    pbr::MeshPipelineKey,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_phase::SortedRenderPhase,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::{FallbackImage, GpuImage},
        view::RetainedViewEntity,
    },
};

use super::pipelines::{PASS_UNIFORMS_SIZE, Pipelines, tables_layout};
use crate::render::{
    frame::Frame,
    layout::{ALL_LOOKS, PRIMITIVES, Pass},
    variant::{Features, Variant},
    views::{ViewDraws, passes::Draw},
};

const PASSES: [Pass; 4] = [Pass::Opaque, Pass::DepthPrepass, Pass::Paint, Pass::Occluded];
/// The alignment that any device accepts for the offset of a uniform.
pub(super) const PASS_STRIDE: u32 = 256;

#[derive(Resource, Default)]
pub(super) struct BoundViews(pub HashMap<RetainedViewEntity, BoundView>);

pub(super) struct BoundView {
    /// Those whose material and image are ready.
    pub draws: Vec<BoundDraw>,
    /// For each pass, the shaders' `PassUniforms`.
    pub uniforms: Buffer,
    /// The items that are drawn before transmissive meshes, and not in the transparent pass.
    pub covered_tiers: SortedRenderPhase<Transparent3d>,
}

pub(super) struct BoundDraw {
    pub draw: Draw,
    /// The specialised one, and then the general one.
    pub pipelines: [CachedRenderPipelineId; 2],
    pub tables: BindGroup,
    pub instances: Buffer,
}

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
        ViewDraws { draws, key_shift, .. }: ViewDraws,
        frame: &Frame,
        uniforms: Option<Buffer>,
    ) -> BoundView {
        // These are compiled from the start, so that a first path or look shows at once.
        let plain = PRIMITIVES[..2].iter().map(|&primitive| (0, primitive));
        for (looks, primitive) in plain.chain(PRIMITIVES.map(|primitive| (ALL_LOOKS, primitive))) {
            let variant = Variant { features: Features { looks, ..default() }, ..default() };
            self.pipelines.get(key, variant, primitive, false);
        }
        let uniforms = uniforms.unwrap_or_else(|| {
            self.device.create_buffer(&BufferDescriptor {
                label: Some("wide_path_passes"),
                size: PASSES.len() as u64 * u64::from(PASS_STRIDE),
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        if !draws.is_empty() {
            let passes = PASSES.map(|pass| {
                let mut words = [0; PASS_STRIDE as usize / size_of::<u32>()];
                words[..3].copy_from_slice(&[pass as u32, frame.ticks, key_shift]);
                words[3..6].copy_from_slice(&frame.table_starts);
                words
            });
            self.queue.write_buffer(&uniforms, 0, bytemuck::cast_slice(&passes));
        }
        let mut by_image = HashMap::new();
        let draws = draws.into_iter().filter_map(|draw| {
            let Draw { variant, primitive, example, .. } = draw;
            let general = Variant { features: variant.features.general(), ..variant };
            let mut get =
                |variant, of| self.pipelines.get(key, variant, of, draw.pass == Pass::Occluded);
            // A path of this kind may gain joins or marks at any time.
            PRIMITIVES
                .iter()
                .filter(|_| general.features.looks != 0)
                .for_each(|&of| _ = get(general, of));
            let pipelines = [get(variant, primitive)?, get(general, primitive)?];
            let bind_tables = || self.tables(variant.image, example, frame, &uniforms);
            let tables = by_image.entry(variant.image).or_insert_with(bind_tables).clone()?;
            let instances = frame.gpu.instances[primitive as usize].clone();
            Some(BoundDraw { draw, pipelines, tables, instances })
        });
        BoundView { draws: draws.collect(), uniforms, covered_tiers: default() }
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
        let (view, sampler) = (&image.texture_view, &image.sampler);
        let entries = (pass, strips, styles, looks, draw_list, terrain, view, sampler);
        let entries = BindGroupEntries::sequential(entries);
        let layout = self.pipelines.cache.get_bind_group_layout(&tables_layout());
        Some(self.device.create_bind_group("wide_path_tables", &layout, &entries))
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
