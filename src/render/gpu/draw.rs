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

use super::{Views, bindings::PASS_STRIDE, pipelines::TABLES_BIND_GROUP, water::tier_of};
use crate::render::{
    meshes,
    plan::draws::{Part, Pass},
};

pub(super) type DrawPaths =
    (SetMeshViewBindGroup<0>, SetMeshViewBindingArrayBindGroup<1>, DrawPlan);

pub(super) struct DrawPlan;

impl RenderCommand<Transparent3d> for DrawPlan {
    type Param = (
        SRes<Views>,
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
        for draw in view.plan.draws.iter().filter(|draw| Some(draw.tier) == tier_of(item)) {
            let mut issue = || {
                let skin = view.skins[draw.skin].as_ref()?;
                let ids =
                    if draw.pass == Pass::Hidden { skin.hidden_pipelines? } else { skin.pipelines };
                let [quads, discs] = ids.map(|id| pipelines.get_render_pipeline(id));
                let (pipeline, mesh) = match draw.part {
                    Part::Quads => (discs.and(quads)?, meshes::QUADS.id()),
                    Part::Discs => (quads.and(discs)?, meshes::DISC.id()),
                };
                let material = view.plan.skins()[draw.skin].material_id();
                let slab = allocators
                    .get(&material.type_id())?
                    .get(materials.get(material)?.binding.group)?;
                let (vertices, indices) =
                    (meshes.mesh_vertex_slice(&mesh)?, meshes.mesh_index_slice(&mesh)?);

                pass.set_render_pipeline(pipeline);
                pass.set_bind_group(
                    TABLES_BIND_GROUP,
                    &skin.tables,
                    &[draw.pass as u32 * PASS_STRIDE],
                );
                pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, slab.bind_group()?, &[]);
                pass.set_vertex_buffer(0, vertices.buffer.slice(..));
                pass.set_vertex_buffer(1, view.items[draw.part as usize].0.slice(..));
                if view.plan.skins()[draw.skin].features.is_draped {
                    pass.set_vertex_buffer(2, view.facets[draw.part as usize].0.slice(..));
                }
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
