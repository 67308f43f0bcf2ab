//! The OptiX programs, their pipeline and its shader binding table.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::Arc;

use optix_sys::{
    PipelineCompileOptions, Program, ProgramGroup, ProgramGroupDesc, SBT_RECORD_HEADER_SIZE,
};

use super::{Context, has_custom_primitives, has_moving_shapes, has_two_levels};
use crate::abi;
use crate::device::{Buffer, Kernel, Programs, Stream, Tracer, Variant, kernels};
use crate::error::{Error, Result};

const PTX: [&str; 2] = [
    include_str!("../../../shaders/ptx/optix.ptx"),
    include_str!("../../../shaders/ptx/optix_extended.ptx"),
];

// The program groups, in order.
const TRACE: usize = 0;
const HITS: usize = 1;
const MISS: usize = 2;
const TRIANGLE: usize = 3;
const CUSTOM: usize = 4;
/// The group of each record. Triangles have a hit record for each set of `PRIMITIVE_` flags.
const RECORDS: [usize; FIRST_HIT_RECORD + CUSTOM_RECORD as usize + 1] = {
    let mut records = [TRIANGLE; _];
    (records[TRACE], records[HITS], records[MISS]) = (TRACE, HITS, MISS);
    records[FIRST_HIT_RECORD + CUSTOM_RECORD as usize] = CUSTOM;
    records
};
const FIRST_HIT_RECORD: usize = 3;
/// Counted from the first hit record.
pub(super) const CUSTOM_RECORD: u32 = 1 << abi::PRIMITIVE_FLAG_BITS;

/// Enough to fill a multiprocessor. Threads take paths until none is left.
const THREADS_PER_MULTIPROCESSOR: u32 = 1024;
/// Up to this depth each path gets a thread of its own. Such paths end at about the same time, so
/// their warps stay in step, with rays that are alike.
const SHALLOW_DEPTH: u32 = 3;

/// The module and its program groups.
pub(super) struct OptixPrograms {
    context: Arc<Context>,
    variant: Variant,
    module: optix_sys::Module,
    groups: [ProgramGroup; 5],
}

impl OptixPrograms {
    pub fn compile(context: &Arc<Context>, variant: Variant, reorders: bool) -> Result<Self> {
        let mut programs = Self {
            context: context.clone(),
            variant,
            module: Default::default(),
            groups: Default::default(),
        };
        let ptx = variant.choose(PTX).replace("WEFT_REORDERS", if reorders { "1" } else { "0" });
        let options = optix_sys::ModuleCompileOptions {
            opt_level: optix_sys::COMPILE_OPTIMIZATION_LEVEL_3,
            debug_level: optix_sys::COMPILE_DEBUG_LEVEL_NONE,
            ..Default::default()
        };
        let pipeline_options = programs.pipeline_options();
        let mut log = vec![0_u8; 4096];
        // SAFETY: the text and the log have the lengths given.
        let compiled = context.call("compile weft's programs", |api, context| unsafe {
            (api.module_create)(
                context,
                &options,
                &pipeline_options,
                ptx.as_ptr().cast(),
                ptx.len(),
                log.as_mut_ptr().cast(),
                &mut log.len(),
                &mut programs.module,
            )
        });
        let log = String::from_utf8_lossy(&log);
        compiled.map_err(|error| match (error, log.trim_end_matches('\0').trim_end()) {
            (Error::Device(message), log) if !log.is_empty() => {
                Error::Device(format!("{message}\n{log}"))
            }
            (error, _) => error,
        })?;

        let module = programs.module;
        let program = |name: &'static CStr| Program { module, entry_function_name: name.as_ptr() };
        // A pipeline without custom primitives refuses an intersection program.
        let custom = variant.may_meet(has_custom_primitives);
        let intersection =
            if custom { program(c"__intersection__custom") } else { Program::default() };
        // The ray-generation programs read each hit themselves, so no others need to.
        let descriptions = [
            ProgramGroupDesc::raygen(program(c"__raygen__trace")),
            ProgramGroupDesc::raygen(program(c"__raygen__hits")),
            ProgramGroupDesc::miss(Program::default()),
            ProgramGroupDesc::hit_group(
                Program::default(),
                program(c"__anyhit__triangle"),
                Program::default(),
            ),
            ProgramGroupDesc::hit_group(Program::default(), Program::default(), intersection),
        ];
        // SAFETY: there is a group for each description.
        context.call("group weft's programs", |api, context| unsafe {
            let groups = programs.groups.as_mut_ptr();
            (api.program_group_create)(
                context,
                descriptions.as_ptr(),
                descriptions.len() as u32,
                &Default::default(),
                null_mut(),
                null_mut(),
                groups,
            )
        })?;
        Ok(programs)
    }

    fn pipeline_options(&self) -> PipelineCompileOptions {
        let when = |test: fn(u32) -> bool, flag| if self.variant.may_meet(test) { flag } else { 0 };
        let one_level = when(
            |features| !has_two_levels(features),
            optix_sys::TRAVERSABLE_GRAPH_FLAG_ALLOW_SINGLE_GAS,
        );
        let two_levels =
            when(has_two_levels, optix_sys::TRAVERSABLE_GRAPH_FLAG_ALLOW_SINGLE_LEVEL_INSTANCING);
        let moves = has_moving_shapes(self.variant);
        PipelineCompileOptions {
            uses_motion_blur: moves.into(),
            // With no flag, any graph is allowed. Motion transforms need that.
            traversable_graph_flags: if moves { 0 } else { one_level | two_levels },
            num_payload_values: 1,
            num_attribute_values: 2,
            pipeline_launch_params_variable_name: c"weft_launch".as_ptr(),
            uses_primitive_type_flags: optix_sys::PRIMITIVE_TYPE_FLAGS_TRIANGLE
                | when(has_custom_primitives, optix_sys::PRIMITIVE_TYPE_FLAGS_CUSTOM),
            ..Default::default()
        }
    }
}

impl Programs for OptixPrograms {
    fn tracer(self: Arc<Self>) -> Result<Box<dyn Tracer>> {
        Ok(Box::new(OptixTracer::link(self)?))
    }
}

impl Drop for OptixPrograms {
    fn drop(&mut self) {
        for group in self.groups.into_iter().filter(|group| !group.is_null()) {
            // SAFETY: this owns the group, and every pipeline made of it holds an `Arc` of this.
            let _ = self
                .context
                .call("free a group", |api, _| unsafe { (api.program_group_destroy)(group) });
        }
        if !self.module.is_null() {
            // SAFETY: as above.
            let _ = self
                .context
                .call("free a module", |api, _| unsafe { (api.module_destroy)(self.module) });
        }
    }
}

/// A pipeline takes one launch at a time, so each renderer links its own.
struct OptixTracer {
    programs: Arc<OptixPrograms>,
    pipeline: optix_sys::Pipeline,
    records: Buffer,
    arguments: Buffer,
    store: Kernel<abi::StoredLaunch>,
    threads: u32,
}

impl OptixTracer {
    fn link(programs: Arc<OptixPrograms>) -> Result<Self> {
        let context = programs.context.clone();
        let processor = context.processor();
        let mut headers = [[0_u8; SBT_RECORD_HEADER_SIZE]; RECORDS.len()];
        for (header, group) in headers.iter_mut().zip(RECORDS) {
            // SAFETY: the header has the size that OptiX writes.
            context.call("pack a record", |api, _| unsafe {
                (api.sbt_record_pack_header)(programs.groups[group], header.as_mut_ptr().cast())
            })?;
        }
        let mut tracer = Self {
            pipeline: Default::default(),
            records: Buffer::of(&processor, &headers, "the binding table")?,
            arguments: Buffer::new::<abi::HitLaunch>(&processor, 1, "the launch's arguments")?,
            store: processor.kernel(kernels::STORE_LAUNCH)?,
            threads: context.gpu.multiprocessors * THREADS_PER_MULTIPROCESSOR,
            programs,
        };
        let (options, groups) = (tracer.programs.pipeline_options(), tracer.programs.groups);
        let link_options = optix_sys::PipelineLinkOptions { max_trace_depth: 1 };
        // SAFETY: the groups are alive, and were compiled with these options. OptiX's default stack
        // size suits a pipeline without recursion or callables, and up to two levels.
        context.call("link weft's programs", |api, context| unsafe {
            (api.pipeline_create)(
                context,
                &options,
                &link_options,
                groups.as_ptr(),
                groups.len() as u32,
                null_mut(),
                null_mut(),
                &mut tracer.pipeline,
            )
        })?;
        if has_moving_shapes(tracer.programs.variant) {
            tracer.make_room_for_motion()?;
        }
        Ok(tracer)
    }

    /// A motion transform is a third level, and setting the depth sets the stack's size too.
    fn make_room_for_motion(&self) -> Result<()> {
        const LEVELS: u32 = 3;
        let context = &self.programs.context;
        let (mut generation, mut intersection, mut any_hit) = (0, 0, 0);
        for group in self.programs.groups {
            let mut sizes = optix_sys::StackSizes::default();
            // SAFETY: the group and the pipeline are alive.
            context.call("size a program's stack", |api, _| unsafe {
                (api.program_group_get_stack_size)(group, &mut sizes, self.pipeline)
            })?;
            generation = sizes.raygen.max(generation);
            intersection = sizes.intersection.max(intersection);
            any_hit = sizes.any_hit.max(any_hit);
        }
        // SAFETY: nothing has been launched yet. There are no callables, and only ray generation traces.
        context.call("size the stack", |api, _| unsafe {
            let continuation = generation + intersection + any_hit;
            (api.pipeline_set_stack_size)(self.pipeline, 0, 0, continuation, LEVELS)
        })
    }

    /// # Safety
    /// As for `Tracer::launch`.
    unsafe fn run(
        &self,
        stream: &Stream,
        raygen: usize,
        launch: &abi::HitLaunch,
        threads: u32,
    ) -> Result<()> {
        let stored = abi::StoredLaunch {
            launch: *launch,
            destination: self.arguments.address(),
            padding: 0,
        };
        let table = self.binding_table(raygen);
        // SAFETY: the caller's promise; the arguments are rewritten only in stream order.
        unsafe {
            stream.launch(&self.store, &stored, 1)?;
            self.programs.context.enqueue(stream, "launch", |api, _, raw| {
                (api.launch)(
                    self.pipeline,
                    raw,
                    self.arguments.address(),
                    self.arguments.bytes(),
                    &table,
                    threads,
                    1,
                    1,
                )
            })
        }
    }

    fn binding_table(&self, raygen: usize) -> optix_sys::ShaderBindingTable {
        let record =
            |index: usize| self.records.address() + (index * SBT_RECORD_HEADER_SIZE) as u64;
        optix_sys::ShaderBindingTable {
            raygen_record: record(raygen),
            miss_record_base: record(MISS),
            miss_record_stride_in_bytes: SBT_RECORD_HEADER_SIZE as u32,
            miss_record_count: 1,
            hitgroup_record_base: record(FIRST_HIT_RECORD),
            hitgroup_record_stride_in_bytes: SBT_RECORD_HEADER_SIZE as u32,
            hitgroup_record_count: (RECORDS.len() - FIRST_HIT_RECORD) as u32,
            ..Default::default()
        }
    }
}

impl Tracer for OptixTracer {
    unsafe fn launch(&mut self, stream: &Stream, launch: &abi::Launch, paths: u32) -> Result<()> {
        let threads =
            if launch.max_depth <= SHALLOW_DEPTH { paths } else { paths.min(self.threads) };
        let launch = abi::HitLaunch { launch: *launch, ..Default::default() };
        // SAFETY: the caller's promise.
        unsafe { self.run(stream, TRACE, &launch, threads.max(1)) }
    }

    unsafe fn find_hits(
        &mut self,
        stream: &Stream,
        launch: &abi::HitLaunch,
        pixels: u32,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        if pixels == 0 { Ok(()) } else { unsafe { self.run(stream, HITS, launch, pixels) } }
    }
}

impl Drop for OptixTracer {
    fn drop(&mut self) {
        if !self.pipeline.is_null() {
            // SAFETY: this owns the pipeline, and its owner has waited for the stream.
            let _ = self
                .programs
                .context
                .call("free a pipeline", |api, _| unsafe { (api.pipeline_destroy)(self.pipeline) });
        }
    }
}
