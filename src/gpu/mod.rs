//! The device, its buffers and kernels. Nothing here knows of crowds.

mod adapters;
mod held_uniforms;
mod kernel;
mod pass;
mod picture;
#[cfg(feature = "probe")]
mod portability;
mod readback;
mod record;
mod record_array;
mod scan;
mod stopwatch;
mod table;
mod tuning;
mod uniform;
mod wgsl;

use std::sync::{Arc, Mutex, OnceLock};

pub use self::adapters::{Adapter, adapters};
pub(crate) use self::kernel::{Binding, Kernel, Shader, bind, bind_layout, bind_numbered};
pub(crate) use self::pass::Pass;
pub(crate) use self::readback::Readback;
pub(crate) use self::record::{
    Field, Flag, Member, Record, Words, constructor, mirrored, record, shared_constants, word_count, words_of,
};
pub(crate) use self::record_array::RecordArray;
pub(crate) use self::scan::Scan;
pub(crate) use self::stopwatch::{Lap, Traffic};
pub(crate) use self::table::TableWriter;
pub(crate) use self::tuning::Tuning;
pub(crate) use self::uniform::UniformTable;
pub(crate) use self::wgsl::{Source, text_of};
use crate::error::{Error, Place, Result};

/// A device to simulate on. Clones share it, and the kernels that it has lately compiled.
#[derive(Debug, Clone)]
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) tuning: Tuning,
    shader_cache: Arc<kernel::ShaderCache>,
    /// The first error that wgpu reported outside any call.
    failure: Arc<OnceLock<String>>,
    /// The instance and the adapter, which a window needs in order to draw with the device. `None` for a device that
    /// the caller supplied.
    #[cfg_attr(not(feature = "view"), expect(dead_code, reason = "only a window needs a surface"))]
    pub(crate) origin: Option<(wgpu::Instance, wgpu::Adapter)>,
    stopwatch: Option<Arc<Mutex<stopwatch::Stopwatch>>>,
    traffic: Option<Arc<Mutex<Traffic>>>,
    #[cfg(feature = "probe")]
    bytes_read: Arc<std::sync::atomic::AtomicU64>,
    /// Whether each shader is also written as HLSL and MSL, to see that it can be.
    #[cfg(feature = "probe")]
    checks_portability: bool,
}

impl Gpu {
    /// Opens the best adapter: a real GPU if there is one, else a software one.
    pub fn new() -> Result<Self> {
        Self::open(None)
    }

    /// Opens the best adapter whose name or backend contains `name`, in any letter case.
    pub fn named(name: &str) -> Result<Self> {
        Self::open(Some(name))
    }

    /// Uses the caller's device, which keeps its own error handlers. It needs wgpu's default limits and no features.
    /// With 10 storage buffers per shader stage, people are kept in buffers and not in textures.
    /// [`Simulation::record`](crate::Simulation::record) has an example.
    ///
    /// This call follows wgpu's major version, which a release of Throng may raise.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            tuning: Tuning::suiting(&device),
            device,
            queue,
            failure: Arc::default(),
            shader_cache: Arc::default(),
            origin: None,
            stopwatch: None,
            traffic: None,
            #[cfg(feature = "probe")]
            bytes_read: Arc::default(),
            #[cfg(feature = "probe")]
            checks_portability: cfg!(test),
        }
    }

    /// A handle to this device with its own counter of the bytes that are read back. For this crate's own tests.
    #[cfg(feature = "probe")]
    pub fn counting_reads(&self) -> (Self, Arc<std::sync::atomic::AtomicU64>) {
        let bytes_read = Arc::default();
        (Self { bytes_read: Arc::clone(&bytes_read), ..self.clone() }, bytes_read)
    }

    /// A handle to this device that also writes each shader as HLSL and MSL. For this crate's own tests.
    #[cfg(feature = "probe")]
    pub fn checking_portability(&self) -> Self {
        Self { checks_portability: true, ..self.clone() }
    }

    /// A handle to this device with other choices than those for its kind, such as `"workgroup=256,sift=false"`.
    /// `throng bench --tune` lists and times the choices.
    pub fn with_tuning(&self, choices: &str) -> Result<Self> {
        Ok(self.tuned(self.tuning.changed(choices, &self.device)?))
    }

    pub(crate) fn tuned(&self, tuning: Tuning) -> Self {
        Self { tuning, ..self.clone() }
    }

    fn open(name: Option<&str>) -> Result<Self> {
        let instance = adapters::instance();
        let adapter = adapters::choose(&instance, name)?;
        let offered = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("throng"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits {
                max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
                max_storage_buffers_per_shader_stage: offered
                    .max_storage_buffers_per_shader_stage
                    .min(tuning::STORAGE_BUFFERS),
                max_buffer_size: offered.max_buffer_size,
                max_texture_dimension_2d: offered.max_texture_dimension_2d,
                ..wgpu::Limits::default().or_worse_values_from(&offered)
            },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| {
            let name = adapter.get_info().name;
            Error::Device {
                message: format!(
                    "cannot open {name}: {cause}\n  update its driver, or choose another of `throng devices`"
                ),
            }
        })?;
        let gpu = Self { origin: Some((instance, adapter)), ..Self::from_device(device, queue) };
        let failure = gpu.failure.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            failure.get_or_init(|| error.to_string());
        }));
        let failure = gpu.failure.clone();
        gpu.device.set_device_lost_callback(move |_, message| {
            failure.get_or_init(|| format!("it was lost ({message})"));
        });
        gpu.with_tuning(&std::env::var_os(tuning::VARIABLE).unwrap_or_default().to_string_lossy())
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.device.adapter_info().name
    }

    /// The adapter behind this device.
    pub fn adapter(&self) -> Adapter {
        Adapter::describe(&self.device.adapter_info(), &self.device.limits())
    }

    pub(crate) fn failed(&self, cause: impl std::fmt::Display) -> Error {
        let cause = self.failure.get().cloned().unwrap_or_else(|| cause.to_string());
        Error::Device {
            message: format!(
                "{} failed: {cause}\n  free some of its memory, update its driver, or choose another of `throng devices`",
                self.name()
            ),
        }
    }

    /// Runs calls that allocate or compile, and turns wgpu's errors into ours instead of a panic.
    pub(crate) fn guarded<T>(&self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = calls();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        if !errors.is_empty() {
            self.shader_cache.clear();
        }
        errors.first().map_or(result, |error| Err(self.failed(error)))
    }

    /// Like [`Self::guarded`] for calls that return nothing.
    pub(crate) fn attempt(&self, calls: impl FnOnce()) -> Result<()> {
        self.guarded(|| {
            calls();
            Ok(())
        })
    }

    /// The most 32-bit words that one storage buffer can hold.
    pub(crate) fn most_words(&self) -> usize {
        buffer_limit_bytes(&self.device.limits()) as usize / 16 * 4
    }

    pub(crate) fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Like [`Self::storage`], but a buffer too large for the device is a fault of the input at `place`. `content`
    /// names what the buffer holds.
    pub(crate) fn storage_for(&self, place: &Place, content: &str, words: usize) -> Result<wgpu::Buffer> {
        self.check_size(place, content, words.next_multiple_of(4), self.most_words())?;
        Ok(self.storage(content, words))
    }

    /// Makes an array of four-word records, or says by how much the input is too large for the device.
    pub(crate) fn record_array_for(&self, place: &Place, content: &str, records: usize) -> Result<RecordArray> {
        self.check_size(place, content, 4 * records, 4 * RecordArray::limit(self))?;
        Ok(RecordArray::new(self, content, records))
    }

    /// Fails if `words` exceeds `limit`, with a fault at `place` that gives both sizes.
    pub(crate) fn check_size(&self, place: &Place, content: &str, words: usize, limit: usize) -> Result<()> {
        if words > limit {
            let (needed, limit) = (words.div_ceil(1 << 18), limit >> 18);
            let problem = format!(
                "its {content} need {needed} MiB in one piece, and the limit on {} is {limit} MiB",
                self.name()
            );
            return Err(place
                .fault(problem, "make the scenario smaller, or choose another of `throng devices`")
                .into());
        }
        Ok(())
    }

    /// A zeroed storage buffer of at least `words` 32-bit words.
    pub(crate) fn storage(&self, label: &str, words: usize) -> wgpu::Buffer {
        use wgpu::BufferUsages as Usage;
        self.buffer(label, words.max(4).next_multiple_of(4), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    pub(crate) fn buffer(&self, label: &str, words: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let size = words as u64 * 4;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A buffer that holds `data`, or a zeroed record if there is none, since a binding may not be empty.
    pub(crate) fn upload<T: bytemuck::Pod>(&self, label: &str, data: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(label, data.len().max(1) * size_of::<T>() / 4, usage | wgpu::BufferUsages::COPY_DST);
        self.write(&buffer, 0, data);
        buffer
    }

    /// Writes `data` at word `start`, ahead of the next submit.
    pub(crate) fn write<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, start: usize, data: &[T]) {
        if !data.is_empty() {
            self.count(|traffic| traffic.written_bytes += size_of_val(data) as u64);
            self.queue.write_buffer(buffer, start as u64 * 4, bytemuck::cast_slice(data));
        }
    }

    /// Carries out the writes so far, and so frees the copies that wgpu keeps of them.
    pub(crate) fn flush_writes(&self) -> Result<()> {
        self.queue.submit([]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(|cause| self.failed(cause))
    }

    /// Waits for all submitted work and returns a range of words.
    pub(crate) fn read(&self, buffer: &wgpu::Buffer, words: std::ops::Range<usize>) -> Result<Vec<u32>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        Readback::once(self, words.len(), |readback, encoder| readback.copy(encoder, buffer, words), <[u32]>::to_vec)
    }

    /// Waits for all submitted work, and reads back a range of an array.
    pub(crate) fn read_records<T: bytemuck::Pod>(
        &self,
        buffer: &wgpu::Buffer,
        records: std::ops::Range<usize>,
    ) -> Result<Vec<T>> {
        let words = size_of::<T>() / 4;
        Ok(bytemuck::pod_collect_to_vec(&self.read(buffer, records.start * words..records.end * words)?))
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }
}

fn buffer_limit_bytes(limits: &wgpu::Limits) -> u64 {
    // Shaders compute byte offsets in 32 bits.
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into())
}
