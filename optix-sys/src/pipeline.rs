//! Modules, program groups, pipelines and the shader binding table.

use std::ffi::{c_char, c_void};

use crate::{DevicePointer, Module};

/// The opaque bytes that open each binding-table record.
pub const SBT_RECORD_HEADER_SIZE: usize = 32;
/// The alignment of binding-table records, and so of their strides.
pub const SBT_RECORD_ALIGNMENT: usize = 16;
/// Optimise fully.
pub const COMPILE_OPTIMIZATION_LEVEL_3: u32 = 0x2343;
/// Keep no debugging information.
pub const COMPILE_DEBUG_LEVEL_NONE: u32 = 0x2350;
/// Rays start at a bottom-level structure.
pub const TRAVERSABLE_GRAPH_FLAG_ALLOW_SINGLE_GAS: u32 = 1 << 0;
/// Rays start at a top-level structure whose instances are all bottom-level ones.
pub const TRAVERSABLE_GRAPH_FLAG_ALLOW_SINGLE_LEVEL_INSTANCING: u32 = 1 << 1;
/// The scene may hold custom primitives.
pub const PRIMITIVE_TYPE_FLAGS_CUSTOM: u32 = 1 << 0;
/// The scene may hold triangles.
pub const PRIMITIVE_TYPE_FLAGS_TRIANGLE: u32 = 1 << 31;

const PROGRAM_GROUP_KIND_RAYGEN: u32 = 0x2421;
const PROGRAM_GROUP_KIND_MISS: u32 = 0x2422;
const PROGRAM_GROUP_KIND_HITGROUP: u32 = 0x2424;

/// Promises the compiler that a range of the launch parameters always holds the given bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BoundValue {
    /// Where the range starts.
    pub pipeline_param_offset_in_bytes: usize,
    /// Its length.
    pub size_in_bytes: usize,
    /// The bytes, on the host.
    pub bound_value_ptr: *const c_void,
    /// A name for the log, or null.
    pub annotation: *const c_char,
}

/// Options that may differ between a pipeline's modules.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ModuleCompileOptions {
    /// Registers a thread may use; 0 leaves it to OptiX.
    pub max_register_count: i32,
    /// 0 or [`COMPILE_OPTIMIZATION_LEVEL_3`].
    pub opt_level: u32,
    /// 0 or [`COMPILE_DEBUG_LEVEL_NONE`].
    pub debug_level: u32,
    /// Launch parameters to fold into constants.
    pub bound_values: *const BoundValue,
    /// How many there are.
    pub num_bound_values: u32,
    /// Unused by weft: the number of typed payloads.
    pub num_payload_types: u32,
    /// Unused by weft: their descriptions.
    pub payload_types: *const c_void,
}

/// Options that a pipeline and all its modules must agree on.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PipelineCompileOptions {
    /// Non-zero if anything moves during the exposure.
    pub uses_motion_blur: i32,
    /// `TRAVERSABLE_GRAPH_FLAG_*` bits; 0 allows any graph.
    pub traversable_graph_flags: u32,
    /// The 32-bit registers that a ray carries.
    pub num_payload_values: i32,
    /// The 32-bit attributes that a hit carries; at least 2.
    pub num_attribute_values: i32,
    /// The exceptions to check for; 0 for none.
    pub exception_flags: u32,
    /// The name of the `__constant__` variable that receives the launch parameters.
    pub pipeline_launch_params_variable_name: *const c_char,
    /// `PRIMITIVE_TYPE_FLAGS_*` bits; 0 means triangles and custom primitives.
    pub uses_primitive_type_flags: u32,
    /// Non-zero if any mesh has an opacity micromap.
    pub allow_opacity_micromaps: i32,
}

/// Options for linking.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PipelineLinkOptions {
    /// How deeply traces nest: 1 when only ray generation traces.
    pub max_trace_depth: u32,
}

/// A function in a module. The default is no program.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Program {
    /// The module that defines it.
    pub module: Module,
    /// Its name, with the prefix of its kind, such as `__raygen__`.
    pub entry_function_name: *const c_char,
}

/// Describes a program group.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ProgramGroupDesc {
    kind: u32,
    flags: u32,
    /// A union in C. Every member is a run of programs, and a hit group's three is the longest.
    programs: [Program; 3],
}

impl ProgramGroupDesc {
    /// The program that a launch starts.
    pub fn raygen(program: Program) -> Self {
        Self::single(PROGRAM_GROUP_KIND_RAYGEN, program)
    }

    /// What runs when a ray hits nothing.
    pub fn miss(program: Program) -> Self {
        Self::single(PROGRAM_GROUP_KIND_MISS, program)
    }

    /// What runs when a ray meets a primitive. Triangles take no intersection program.
    pub fn hit_group(closest_hit: Program, any_hit: Program, intersection: Program) -> Self {
        let programs = [closest_hit, any_hit, intersection];
        Self { kind: PROGRAM_GROUP_KIND_HITGROUP, flags: 0, programs }
    }

    fn single(kind: u32, program: Program) -> Self {
        Self { kind, flags: 0, programs: [program, Program::default(), Program::default()] }
    }
}

/// Options for making program groups.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ProgramGroupOptions {
    /// Unused by weft: a typed payload.
    pub payload_type: *const c_void,
}

/// The bytes of stack that each program of a group needs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct StackSizes {
    /// Continuation stack of ray generation.
    pub raygen: u32,
    /// Continuation stack of the miss program.
    pub miss: u32,
    /// Continuation stack of the closest-hit program.
    pub closest_hit: u32,
    /// Continuation stack of the any-hit program.
    pub any_hit: u32,
    /// Continuation stack of the intersection program.
    pub intersection: u32,
    /// Continuation stack of a continuation callable.
    pub continuation_callable: u32,
    /// Direct stack of a direct callable.
    pub direct_callable: u32,
}

/// Where a launch finds its records. The table is on the host, the records on the device.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ShaderBindingTable {
    /// The record of the program to start.
    pub raygen_record: DevicePointer,
    /// The exception program's record, or 0.
    pub exception_record: DevicePointer,
    /// The first miss record.
    pub miss_record_base: DevicePointer,
    /// From one miss record to the next.
    pub miss_record_stride_in_bytes: u32,
    /// How many there are; at least 1.
    pub miss_record_count: u32,
    /// The first hit record.
    pub hitgroup_record_base: DevicePointer,
    /// From one hit record to the next.
    pub hitgroup_record_stride_in_bytes: u32,
    /// How many there are.
    pub hitgroup_record_count: u32,
    /// The first callable's record, or 0.
    pub callables_record_base: DevicePointer,
    /// From one callable's record to the next.
    pub callables_record_stride_in_bytes: u32,
    /// How many there are.
    pub callables_record_count: u32,
}

assert_sizes! {
    BoundValue = 32,
    ModuleCompileOptions = 40,
    PipelineCompileOptions = 40,
    PipelineLinkOptions = 4,
    Program = 16,
    ProgramGroupDesc = 56,
    ProgramGroupOptions = 8,
    StackSizes = 28,
    ShaderBindingTable = 64,
}
