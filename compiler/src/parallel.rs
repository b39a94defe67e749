//! Work on a module's functions, spread over threads where there is enough of it.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::thread;

/// Does `work` on each item, and gives the results in order. Each thread has an `S` of its own to work with.
///
/// A thread is started for no less weight than `share`. Where none can be, this one does it all.
pub fn map<T: Send, S: Default, R: Send>(
    items: impl Iterator<Item = T>,
    (weight, share): (impl Fn(&T) -> usize, usize),
    work: impl Fn(T, &mut S) -> R + Sync,
) -> Vec<R> {
    let mut items: Vec<_> = items.enumerate().map(|(index, item)| (weight(&item), index, item)).collect();
    items.sort_by_key(|&(weight, ..)| Reverse(weight));
    let (heaviest, total) = (items.first().map_or(0, |item| item.0), items.iter().map(|item| item.0).sum::<usize>());
    // Nothing ends sooner than the heaviest does.
    let helpers = ((total - heaviest) / share).min((total - heaviest).div_ceil(heaviest.max(1)));
    let helpers =
        if helpers == 0 { 0 } else { thread::available_parallelism().map_or(0, |all| helpers.min(all.get() - 1)) };

    let queue = Mutex::new(items.into_iter());
    let drain = || {
        let (mut own, next) = (S::default(), || queue.lock().ok()?.next());
        std::iter::from_fn(next).map(|(_, index, item)| (index, work(item, &mut own))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let start = |_| thread::Builder::new().name("ramus-compiler".into()).spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (0..helpers).map_while(start).collect();
        let mut results = drain();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::map;

    #[test]
    fn results_keep_their_order() {
        let squares = map(0..1000_usize, (|&number: &usize| number % 7, 1), |number, (): &mut ()| number * number);
        assert!(squares.into_iter().eq((0..1000).map(|number| number * number)));
    }

    #[test]
    fn light_work_stays_on_this_thread() {
        let threads = map(0..10, (|_: &i32| 1, 10), |_, (): &mut ()| thread::current().id());
        assert_eq!(threads, [thread::current().id(); 10]);
    }
}
