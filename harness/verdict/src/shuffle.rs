//! The order of a round's trials.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// The numbers below `count`, in an order that the seed and the round fix for good. It sorts by raw
/// ChaCha output, because `rand` may change its own shuffle in any release.
pub(crate) fn shuffled(count: usize, seed: u64, round: u32) -> Vec<usize> {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..12].copy_from_slice(&round.to_le_bytes());
    let mut random = ChaCha8Rng::from_seed(key);

    let mut draws = Vec::with_capacity(count);
    for number in 0..count {
        draws.push((random.next_u64(), number));
    }
    draws.sort_unstable();
    draws.into_iter().map(|(_, number)| number).collect()
}
