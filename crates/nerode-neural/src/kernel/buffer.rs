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
#[derive(Default)]
pub struct Arena(Option<MmapMut>);

impl Arena {
    const SMALLEST_BYTES: usize = 1 << 18;

    /// The first `len` floats. The first `kept` are as they were.
    #[inline]
    pub fn grow(&mut self, kept: usize, len: usize) -> Result<&mut [f32]> {
        if self.floats().len() < len {
            let mut larger = Self::with_room(len)?;
            larger.floats()[..kept].copy_from_slice(&self.floats()[..kept]);
            *self = larger;
        }
        Ok(&mut self.floats()[..len])
    }

    fn with_room(len: usize) -> Result<Self> {
        let needed = len * size_of::<f32>();
        let ample = if needed <= Self::SMALLEST_BYTES {
            Self::SMALLEST_BYTES
        } else {
            needed + (8 * needed).clamp(1 << 25, 1 << 28)
        };
        let map = MmapMut::map_anon(ample).map_err(|error| {
            Error::Options(format!("cannot keep the hidden states: {error}; lower --state-cache"))
        })?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(Some(map)))
    }

    #[inline]
    fn floats(&mut self) -> &mut [f32] {
        self.0.as_deref_mut().map_or(&mut [], bytemuck::cast_slice_mut)
    }
}
