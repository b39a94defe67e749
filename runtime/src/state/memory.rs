//! A view of an agent's block or of the shared keys, which hooks and the interpreter can hold at the same time.

use std::cell::Cell;

use crate::place::{Place, Width};

#[derive(Clone, Copy)]
pub struct Memory<'a>(pub &'a [Cell<u8>]);

impl<'a> Memory<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self(Cell::from_mut(bytes).as_slice_of_cells())
    }

    #[inline(always)]
    pub fn from(self, offset: u32) -> Self {
        Self(&self.0[offset as usize..])
    }

    #[inline(always)]
    pub fn part(self, offset: u32, length: u32) -> Self {
        Self(self.0.get(offset as usize..offset as usize + length as usize).unwrap_or_else(|| out_of_bounds()))
    }

    #[inline(always)]
    pub fn set(self, place: Place, bits: u64) {
        self.store(place.offset, place.width, bits);
    }

    #[inline(always)]
    pub fn store(self, offset: u32, width: Width, bits: u64) {
        match width {
            Width::U8 => self.put(offset, (bits as u8).to_le_bytes()),
            Width::U16 => self.put(offset, (bits as u16).to_le_bytes()),
            Width::I32 | Width::F32 => self.put(offset, (bits as u32).to_le_bytes()),
            Width::I64 => self.put(offset, bits.to_le_bytes()),
        }
    }

    #[inline(always)]
    fn put<const N: usize>(self, offset: u32, bytes: [u8; N]) {
        self.array::<N>(offset).set(bytes);
    }

    /// Some bytes as one cell. Byte by byte, the compiler does not always make one store of them, and a wide load
    /// after narrow stores stalls the processor.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn array<const N: usize>(self, offset: u32) -> &'a Cell<[u8; N]> {
        let Some(cells) = self.0.get(offset as usize..offset as usize + N) else { out_of_bounds() };
        // SAFETY: `[Cell<u8>; N]` and `Cell<[u8; N]>` have one layout, as `Cell::as_array_of_cells` relies on too.
        unsafe { &*cells.as_ptr().cast() }
    }

    #[inline(always)]
    pub fn write(self, offset: u32, bytes: &[u8]) {
        for (cell, byte) in self.part(offset, bytes.len() as u32).0.iter().zip(bytes) {
            cell.set(*byte);
        }
    }

    #[inline(always)]
    pub fn set_flags(self, place: Place, flags: i32) {
        self.set(place, self.read(place) | flags as u64);
    }

    pub fn to_vec(self) -> Vec<u8> {
        self.0.iter().map(Cell::get).collect()
    }
}

/// It takes no arguments, so that the compiler can join neighbouring checks into one.
#[cold]
fn out_of_bounds() -> ! {
    panic!("an offset lies outside its block")
}

/// Reads numbers as registers hold them, from plain bytes or from a [`Memory`].
pub trait Read: Copy {
    fn bytes<const N: usize>(self, offset: u32) -> [u8; N];

    #[inline(always)]
    fn load(self, offset: u32, width: Width) -> u64 {
        match width {
            Width::U8 => u8::from_le_bytes(self.bytes(offset)).into(),
            Width::U16 => u16::from_le_bytes(self.bytes(offset)).into(),
            Width::I32 => i32::from_le_bytes(self.bytes(offset)) as u64,
            Width::F32 => u32::from_le_bytes(self.bytes(offset)).into(),
            Width::I64 => u64::from_le_bytes(self.bytes(offset)),
        }
    }

    #[inline(always)]
    fn read(self, place: Place) -> u64 {
        self.load(place.offset, place.width)
    }

    #[inline(always)]
    fn has(self, place: Place, flags: i32) -> bool {
        self.read(place) & flags as u64 != 0
    }
}

impl Read for Memory<'_> {
    #[inline(always)]
    fn bytes<const N: usize>(self, offset: u32) -> [u8; N] {
        self.array(offset).get()
    }
}

impl Read for &[u8] {
    #[inline(always)]
    fn bytes<const N: usize>(self, offset: u32) -> [u8; N] {
        let mut bytes = [0; N];
        bytes.copy_from_slice(&self[offset as usize..offset as usize + N]);
        bytes
    }
}

/// Asks the processor to fetch what lies at an address, which need not be valid.
#[inline]
#[allow(unsafe_code)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    _ = address;
}
