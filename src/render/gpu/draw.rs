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
    bindings::{BoundDraw, BoundViews, PASS_STRIDE},
    pipelines::{TABLES_BIND_GROUP, material_of},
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
        let mut issue = |BoundDraw { draw, pipelines: ids, tables, instances }: &'w BoundDraw| {
            let pipeline = ids.iter().find_map(|&id| pipelines.get_render_pipeline(id))?;
            let mesh = if draw.primitive == Primitive::Quad { meshes::QUADS } else { meshes::DISC };
            let (vertices, indices) =
                (meshes.mesh_vertex_slice(&mesh.id())?, meshes.mesh_index_slice(&mesh.id())?);
            let material = material_of(draw.variant);
            let slab =
                allocators.get(&material.type_id())?.get(materials.get(material)?.binding.group)?;

            pass.set_render_pipeline(pipeline);
            pass.set_bind_group(TABLES_BIND_GROUP, tables, &[draw.pass as u32 * PASS_STRIDE]);
            pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, slab.bind_group()?, &[]);
            pass.set_vertex_buffer(0, vertices.buffer.slice(..));
            pass.set_vertex_buffer(1, instances.slice(..));
            pass.set_index_buffer(indices.buffer.slice(..), IndexFormat::Uint16);
            for range in draw.instances.iter().cloned() {
                pass.draw_indexed(indices.range.clone(), vertices.range.start as i32, range);
            }
            Some(())
        };
        let of_tier = view.draws.iter().filter(|bound| Some(bound.draw.tier) == tier_of(item));
        of_tier.for_each(|bound| _ = issue(bound));
        RenderCommandResult::Success
    }
}
