//! Finds the agents that are due from their wake-up times alone, so that a sleeper's block is never touched.
//!
//! It lists them without a branch, and before any runs, so that their blocks can be fetched meanwhile.
#![allow(unsafe_code)]

use std::cell::Cell;

/// How many slots one list covers.
pub(super) const SPAN: usize = 1024;

/// With room for the eight indices that are written at a time.
pub(super) type List = [u16; SPAN + 8];

/// The indices of those of up to [`SPAN`] times that are not after `now`.
#[inline]
pub(super) fn due<'l>(wakes: &[Cell<i64>], now: i64, list: &'l mut List) -> &'l [u16] {
    let (done, mut count) = match wakes.as_chunks::<8>().0 {
        #[cfg(target_arch = "x86_64")]
        eights if std::arch::is_x86_feature_detected!("avx2") && std::arch::is_x86_feature_detected!("popcnt") => {
            // SAFETY: the processor has just been asked.
            (8 * eights.len(), unsafe { due_avx2(eights, now, list) })
        }
        _ => (0, 0),
    };
    for (index, wake) in wakes.iter().enumerate().skip(done) {
        list[count] = index as u16;
        count += usize::from(wake.get() <= now);
    }
    &list[..count]
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt")]
fn due_avx2(eights: &[[Cell<i64>; 8]], now: i64, list: &mut List) -> usize {
    use std::arch::x86_64::*;

    /// For each mask of eight comparisons, the indices of those that held. The shuffle below swaps the middle pairs.
    static INDICES: [u128; 256] = {
        let (mut table, mut step) = ([0; 256], 256 * 8);
        while step > 0 {
            step -= 1;
            let (mask, index) = (step / 8, step % 8);
            if mask >> [0, 1, 4, 5, 2, 3, 6, 7][index] & 1 != 0 {
                table[mask] = table[mask] << 16 | index as u128;
            }
        }
        table
    };

    let (after, mut first, mut count) = (_mm256_set1_epi64x(now + 1), _mm_setzero_si128(), 0);
    for eight in eights {
        let [a, b, c, d, e, f, g, h] = eight.each_ref().map(Cell::get);
        let [low, high] = [_mm256_set_epi64x(d, c, b, a), _mm256_set_epi64x(h, g, f, e)];
        let [low, high] = [_mm256_cmpgt_epi64(after, low), _mm256_cmpgt_epi64(after, high)];
        let mask = _mm256_movemask_ps(_mm256_shuffle_ps::<0x88>(_mm256_castsi256_ps(low), _mm256_castsi256_ps(high)));
        let (indices, room) = (&INDICES[mask as usize & 255], &mut list[count % SPAN..][..8]);
        // SAFETY: both are references to sixteen bytes.
        unsafe {
            let indices = _mm_add_epi16(_mm_loadu_si128(std::ptr::from_ref(indices).cast()), first);
            _mm_storeu_si128(room.as_mut_ptr().cast(), indices);
        }
        (first, count) = (_mm_add_epi16(first, _mm_set1_epi16(8)), count + mask.count_ones() as usize);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_and_length_is_listed_in_order() {
        for (length, shift) in [(0, 0), (5, 0), (SPAN - 1, 0), (SPAN, 0), (SPAN, 128), (SPAN, usize::MAX)] {
            let is_due = |index: usize| shift == usize::MAX || (index / 8 + shift) >> (index % 8) & 1 != 0;
            let time = |index| [[11, i64::MAX], [10, i64::MIN]][usize::from(is_due(index))][index % 3 % 2];
            let expected: Vec<u16> = (0..length).filter(|&index| is_due(index)).map(|index| index as u16).collect();
            assert_eq!(due(&(0..length).map(time).map(Cell::new).collect::<Vec<_>>(), 10, &mut [0; _]), expected);
        }
    }
}
