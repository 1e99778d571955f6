//! Issues a view's draws.

use bevy::{
    core_pipeline::core_3d::Transparent3d,
    ecs::system::{
        SystemParamItem,
        lifetimeless::{Read, SRes},
    },
    pbr::{
        MATERIAL_BIND_GROUP_INDEX, PreparedMaterial, SetMeshViewBindGroup,
        SetMeshViewBindingArrayBindGroup,
    },
    render::{
        erased_render_asset::ErasedRenderAssets,
        material_bind_groups::MaterialBindGroupAllocators,
        mesh::allocator::MeshAllocator,
        render_phase::{RenderCommand, RenderCommandResult, TrackedRenderPass},
        render_resource::{IndexFormat, PipelineCache},
        view::ExtractedView,
    },
};

use super::{
    pipelines::{TABLES_BIND_GROUP, material_of},
    view::{BoundViews, PASS_STRIDE},
    water::tier_of,
};
use crate::render::{layout::Primitive, meshes};

pub(super) type DrawPaths =
    (SetMeshViewBindGroup<0>, SetMeshViewBindingArrayBindGroup<1>, DrawTier);

pub(super) struct DrawTier;

impl RenderCommand<Transparent3d> for DrawTier {
    type Param = (
        SRes<BoundViews>,
        SRes<PipelineCache>,
        SRes<MeshAllocator>,
        SRes<ErasedRenderAssets<PreparedMaterial>>,
        SRes<MaterialBindGroupAllocators>,
    );
    type ViewQuery = Read<ExtractedView>;
    type ItemQuery = ();

    fn render<'w>(
        item: &Transparent3d,
        view: &'w ExtractedView,
        _: Option<()>,
        (views, pipelines, meshes, materials, allocators): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let Some(view) = views.into_inner().0.get(&view.retained_view_entity) else {
            return RenderCommandResult::Skip;
        };
        let (pipelines, meshes, allocators) =
            (pipelines.into_inner(), meshes.into_inner(), allocators.into_inner());

        // Whatever is not ready yet, such as a pipeline that is compiling, waits as a mesh's would.
        let draws = view.draws.draws.iter().zip(&view.pipelines);
        for (draw, ids) in draws.filter(|(draw, _)| Some(draw.tier) == tier_of(item)) {
            let mut issue = || {
                let pipeline =
                    (*ids)?.into_iter().find_map(|id| pipelines.get_render_pipeline(id))?;
                let tables = view.tables[draw.variant].as_ref()?;
                let mesh =
                    if draw.primitive == Primitive::Quad { meshes::QUADS } else { meshes::DISC }
                        .id();
                let material = material_of(view.draws.variants[draw.variant].0);
                let slab = allocators
                    .get(&material.type_id())?
                    .get(materials.get(material)?.binding.group)?;
                let (vertices, indices) =
                    (meshes.mesh_vertex_slice(&mesh)?, meshes.mesh_index_slice(&mesh)?);

                pass.set_render_pipeline(pipeline);
                pass.set_bind_group(TABLES_BIND_GROUP, tables, &[draw.pass as u32 * PASS_STRIDE]);
                pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, slab.bind_group()?, &[]);
                pass.set_vertex_buffer(0, vertices.buffer.slice(..));
                pass.set_vertex_buffer(1, view.instances[draw.primitive as usize].slice(..));
                pass.set_index_buffer(indices.buffer.slice(..), IndexFormat::Uint16);
                pass.draw_indexed(
                    indices.range,
                    vertices.range.start as i32,
                    draw.instances.clone(),
                );
                Some(())
            };
            issue();
        }
        RenderCommandResult::Success
    }
}
