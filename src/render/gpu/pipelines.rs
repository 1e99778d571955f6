//! Makes the pipelines for a material, from Bevy's mesh pipeline and the material's own code.

use bevy::{
    asset::UntypedAssetId,
    ecs::system::SystemParam,
    material::key::{ErasedMaterialPipelineKey, ErasedMeshPipelineKey},
    mesh::{PrimitiveTopology, VertexBufferLayout},
    pbr::{
        MATERIAL_BIND_GROUP_INDEX, MaterialFragmentShader, MaterialPipeline, MaterialVertexShader,
        MeshPipelineKey, PreparedMaterial,
    },
    platform::collections::HashMap,
    prelude::*,
    render::{
        erased_render_asset::ErasedRenderAssets,
        mesh::RenderMesh,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::RenderAdapterInfo,
    },
    shader::ShaderDefVal,
};

use crate::{
    material::WidePathMaterial,
    render::{
        layout::Primitive,
        meshes,
        variant::{Features, Variant},
    },
};

/// That of the shaders' `PassUniforms`.
pub(super) const PASS_UNIFORMS_SIZE: Option<BufferSize> = BufferSize::new(32);
/// Takes the place of Bevy's per-mesh bind group, since WebGL2 has only four.
pub(super) const TABLES_BIND_GROUP: usize = 2;

/// GL and WebGPU allow 16 textures and Bevy's view can take 10, so this must have no more than 6.
pub(super) fn tables_layout() -> BindGroupLayoutDescriptor {
    let table = texture_2d(TextureSampleType::Uint);
    let entries = (
        uniform_buffer_sized(true, PASS_UNIFORMS_SIZE),
        table,
        table,
        table,
        table,
        table,
        texture_2d(TextureSampleType::Float { filterable: true }),
        sampler(SamplerBindingType::Filtering),
    );
    BindGroupLayoutDescriptor::new(
        "wide_path_tables",
        &BindGroupLayoutEntries::sequential(ShaderStages::VERTEX_FRAGMENT, entries),
    )
}

pub(super) fn material_of(variant: Variant) -> UntypedAssetId {
    variant.material.unwrap_or(AssetId::<WidePathMaterial>::default().untyped())
}

/// `None` for a material that failed to specialise, so that it is reported once.
type Cache =
    HashMap<(ErasedMaterialPipelineKey, Features, Primitive, bool), Option<CachedRenderPipelineId>>;

#[derive(Resource, Default)]
pub(super) struct SpecializedPipelines(Cache);

#[derive(SystemParam)]
pub(super) struct Pipelines<'w> {
    pub cache: Res<'w, PipelineCache>,
    specialized: ResMut<'w, SpecializedPipelines>,
    base: Res<'w, MaterialPipeline>,
    materials: Res<'w, ErasedRenderAssets<PreparedMaterial>>,
    meshes: Res<'w, RenderAssets<RenderMesh>>,
    adapter: Res<'w, RenderAdapterInfo>,
}

impl Pipelines<'_> {
    /// `None` until the material and the meshes have reached the GPU.
    pub fn get(
        &mut self,
        view_key: MeshPipelineKey,
        variant: Variant,
        primitive: Primitive,
        is_occluded: bool,
    ) -> Option<CachedRenderPipelineId> {
        let properties = &self.materials.get(material_of(variant))?.properties;
        let layout = &self.meshes.get(&meshes::DISC)?.layout;
        let mesh_key = view_key
            | MeshPipelineKey::BLEND_PREMULTIPLIED_ALPHA
            | MeshPipelineKey::from_primitive_topology_and_strip_index(
                PrimitiveTopology::TriangleList,
                None,
            );
        let key = ErasedMaterialPipelineKey {
            mesh_key: ErasedMeshPipelineKey::new(mesh_key),
            material_key: properties.material_key.clone(),
            type_id: material_of(variant).type_id(),
        };

        let specialize = || -> Result<RenderPipelineDescriptor> {
            let mut descriptor = self.base.mesh_pipeline.specialize(mesh_key, layout)?;
            descriptor.label = Some("wide_path".into());
            descriptor.layout[TABLES_BIND_GROUP] = tables_layout();
            descriptor.layout.extend(properties.material_layout.clone());
            let Features { looks, is_draped, is_lit } = variant.features;
            descriptor.vertex.buffers.push(instance_layout(primitive, is_draped));

            let mut defs = vec![
                ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), MATERIAL_BIND_GROUP_INDEX as u32),
                ShaderDefVal::UInt("PATH_LOOKS_MASK".into(), looks),
            ];
            let switches = [
                ("PATH_LOOKS", looks != 0),
                ("PATH_DRAPED", is_draped),
                ("PATH_LIT", is_lit),
                ("PATH_OCCLUDED", is_occluded),
                ("PATH_GL", self.adapter.backend == wgpu::Backend::Gl),
                ("PATH_QUADS", primitive == Primitive::Quad),
                ("PATH_JOINS", primitive == Primitive::Join),
                ("PATH_MARKS", primitive == Primitive::Mark),
            ];
            defs.extend(
                switches.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| name.into()),
            );
            descriptor.vertex.shader =
                properties.get_shader(MaterialVertexShader).ok_or("it has no vertex shader")?;
            descriptor.vertex.shader_defs.extend(defs.clone());
            let fragment = descriptor.fragment_mut()?;
            fragment.shader =
                properties.get_shader(MaterialFragmentShader).ok_or("it has no fragment shader")?;
            fragment.shader_defs.extend(defs);

            if let Some(specialize) = properties.user_specialize {
                specialize(&*self.base, &mut descriptor, layout, key.clone())?;
            }
            if is_occluded {
                draw_only_where_occluded(&mut descriptor)?;
            }
            Ok(descriptor)
        };
        *self
            .specialized
            .0
            .entry((key.clone(), variant.features, primitive, is_occluded))
            .or_insert_with(|| {
                let descriptor = specialize()
                    .inspect_err(|cause| error!("cannot draw paths with a material: {cause}"));
                descriptor.ok().map(|descriptor| self.cache.queue_render_pipeline(descriptor))
            })
    }
}

fn draw_only_where_occluded(descriptor: &mut RenderPipelineDescriptor) -> Result {
    if let Some(depth) = &mut descriptor.depth_stencil {
        depth.depth_write_enabled = Some(false);
        depth.depth_compare = Some(CompareFunction::Less);
    }
    descriptor.multisample.alpha_to_coverage_enabled = descriptor.multisample.count > 1;
    for target in descriptor.fragment_mut()?.targets.iter_mut().flatten() {
        (target.blend, target.write_mask) = (None, ColorWrites::COLOR);
    }
    Ok(())
}

/// A word for each quad or disc, and on a terrain a second for its triangle.
fn instance_layout(primitive: Primitive, is_draped: bool) -> VertexBufferLayout {
    let formats: &[VertexFormat] = match (primitive, is_draped) {
        (Primitive::Quad, false) => &[VertexFormat::Uint32x4; 2],
        (Primitive::Quad, true) => &[VertexFormat::Uint32x4; 4],
        (_, false) => &[VertexFormat::Uint32],
        (_, true) => &[VertexFormat::Uint32; 2],
    };
    VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, formats.iter().copied())
        .offset_locations_by(1)
}
