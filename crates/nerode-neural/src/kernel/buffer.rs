//! Memory that starts on a cache line, so that no vector straddles two.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use super::LANES;
use crate::{Error, Result};

/// Aligned floats on the heap.
#[derive(Debug, Default)]
pub struct Buffer {
    values: Vec<f32>,
    start: usize,
    len: usize,
}

impl Buffer {
    pub fn zeros(len: usize) -> Self {
        let values = vec![0.0; len + LANES];
        Self { start: values.as_ptr().align_offset(LANES * size_of::<f32>()).min(LANES), values, len }
    }

    /// The first `len` floats, for a caller that will overwrite them.
    #[inline]
    pub fn scratch(&mut self, len: usize) -> &mut [f32] {
        if self.len < len {
            *self = Self::zeros(len.next_power_of_two());
        }
        &mut self[..len]
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.values[self.start..][..self.len]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values[self.start..][..self.len]
    }
}

/// Aligned floats that may grow large. Pages cost nothing until they are written, and come in huge
/// pages where the system has them: a fault for every 4 KiB would cost more than the states in it.
pub struct Arena {
    map: Option<MmapMut>,
    most_bytes: usize,
}

impl Arena {
    /// The sizes that it has before its largest. They are far apart, as each is copied into the next.
    const SMALL_BYTES: [usize; 2] = [1 << 18, 1 << 25];

    /// An arena that is expected to need `most_bytes` at most.
    pub fn new(most_bytes: usize) -> Self {
        Self { map: None, most_bytes }
    }

    /// The first `len` floats. The first `kept` are as they were.
    #[inline]
    pub fn grow(&mut self, kept: usize, len: usize) -> Result<&mut [f32]> {
        if self.floats().len() < len {
            let mut larger = self.with_room(len)?;
            larger.floats()[..kept].copy_from_slice(&self.floats()[..kept]);
            *self = larger;
        }
        Ok(&mut self.floats()[..len])
    }

    fn with_room(&self, len: usize) -> Result<Self> {
        let needed = len * size_of::<f32>();
        let small = Self::SMALL_BYTES.into_iter().find(|&bytes| bytes >= needed);
        // The word that fills the cache may overshoot it, and that must not cause a last, large copy.
        let bytes =
            small.unwrap_or(needed.max(self.most_bytes).next_multiple_of(1 << 12) + Self::SMALL_BYTES[1]);
        let map = MmapMut::map_anon(bytes).map_err(|error| {
            Error::Options(format!("cannot keep the hidden states: {error}; lower --state-cache"))
        })?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self { map: Some(map), most_bytes: self.most_bytes })
    }

    #[inline]
    fn floats(&mut self) -> &mut [f32] {
        self.map.as_deref_mut().map_or(&mut [], bytemuck::cast_slice_mut)
    }
}
