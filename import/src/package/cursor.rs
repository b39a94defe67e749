//! Little-endian numbers and strings. No read passes the end, and no count is believed before its bytes are seen.

use crate::error::{Result, damaged};

pub struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn at(bytes: &'a [u8], offset: impl TryInto<usize>) -> Result<Self> {
        match offset.try_into().ok().and_then(|offset| bytes.get(offset..)) {
            Some(rest) => Ok(Self(rest)),
            None => damaged("a part of it lies outside the file"),
        }
    }

    pub fn left(&self) -> usize {
        self.0.len()
    }

    /// Passes over the next bytes, and gives a cursor for them alone.
    pub fn take(&mut self, length: impl TryInto<usize>) -> Result<Self> {
        match length.try_into().ok().and_then(|length| self.0.split_off(..length)) {
            Some(taken) => Ok(Self(taken)),
            None => damaged("it ends too soon, or a size in it is wrong"),
        }
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let taken = self.take(N)?.0;
        Ok(std::array::from_fn(|at| taken[at]))
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn i64(&mut self) -> Result<i64> {
        self.array().map(i64::from_le_bytes)
    }

    /// The number of things that follow, each of at least `size` bytes.
    pub fn count(&mut self, size: usize) -> Result<usize> {
        let count = self.i32()?;
        self.room_for(count, size)
    }

    pub fn room_for(&self, count: i32, size: usize) -> Result<usize> {
        match usize::try_from(count) {
            Ok(count) if count <= self.left() / size => Ok(count),
            _ => damaged(format!("it ends too soon for a table of {count} entries, or that count is wrong")),
        }
    }

    /// A length, and that many Latin-1 characters, or UTF-16 units if it is negative. The last is a zero.
    pub fn string(&mut self) -> Result<String> {
        let length = i64::from(self.i32()?);
        let mut text: String = if length < 0 {
            let units = self.take(-2 * length)?.0.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit));
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        } else {
            self.take(length)?.0.iter().map(|&byte| char::from(byte)).collect()
        };
        match text.pop() {
            None | Some('\0') => Ok(text),
            Some(_) => damaged("a string has no end"),
        }
    }
}
