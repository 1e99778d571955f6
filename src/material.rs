//! The material that draws strips and discs.

use bevy::{
    asset::uuid_handle,
    mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef, VertexFormat},
    pbr::{ExtendedMaterial, MaterialExtension, MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{
        AsBindGroup, CompareFunction, RenderPipelineDescriptor, ShaderType,
        SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};

pub(crate) const VERTEX_SHADER: Handle<Shader> =
    uuid_handle!("7c1f5a52-93d4-4c0e-b6a1-2e8f0d6c4b11");
pub(crate) const FRAGMENT_SHADER: Handle<Shader> =
    uuid_handle!("e4b9026d-58a7-4f3c-8d12-a95c7e30f622");

/// A vertex's place in the unit shape, then its number within the mesh.
pub(crate) const ATTRIBUTE_CORNER: MeshVertexAttribute =
    MeshVertexAttribute::new("WidePath_Corner", 0x77_1d_e9_a7_48, VertexFormat::Float32x3);

/// The material of every path. Colours and looks belong to each path, so that one material, and one
/// batch, serves them all.
///
/// Paths use the asset at `Handle::<WidePathMaterial>::default()` unless they have a
/// [`PathMaterial`]. For an ordinary mesh, use an ordinary material.
#[derive(Asset, AsBindGroup, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[uniform(0, MaterialUniform)]
pub struct WidePathMaterial {
    /// Tints strips blue and discs orange, to show how a path is built. Default: `false`.
    pub show_parts: bool,
}

/// Padded to the 16 bytes that WebGL2 needs.
#[derive(ShaderType)]
struct MaterialUniform {
    show_parts: UVec4,
}

impl From<&WidePathMaterial> for MaterialUniform {
    fn from(material: &WidePathMaterial) -> Self {
        Self { show_parts: UVec4::splat(material.show_parts.into()) }
    }
}

impl Material for WidePathMaterial {
    fn vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        FRAGMENT_SHADER.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.vertex.buffers[0] =
            layout.0.get_layout(&[ATTRIBUTE_CORNER.at_shader_location(0)])?;
        descriptor.primitive.cull_mode = None;
        // The depth test is what lets only one fragment paint each pixel.
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_write_enabled = Some(true);
            depth.depth_compare = Some(CompareFunction::Greater);
        }
        Ok(())
    }
}

/// Draws a path with a game's own fragment shader and uniforms. Paths that share the handle share a
/// batch. See the `custom_shader` example.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathMaterial(pub(crate) UntypedHandle);

impl PathMaterial {
    /// The material also needs its [`MaterialPlugin`].
    pub fn new<E: MaterialExtension>(
        material: Handle<ExtendedMaterial<WidePathMaterial, E>>,
    ) -> Self {
        Self(material.untyped())
    }
}

impl Default for PathMaterial {
    fn default() -> Self {
        Self(Handle::<WidePathMaterial>::default().untyped())
    }
}
