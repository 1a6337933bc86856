//! A step allocates nothing.

use crate::common::paper_model;
use metamdp::{Batch, Bmps, Engine, Selection, Worlds, evaluate};
use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn longer_episodes_allocate_no_more() {
    let (one_thread, policy) = (
        rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap(),
        Bmps::new([0.0, 0.5, 0.5], 0.02, 364.0).unwrap(),
    );
    for (engine, items) in [
        (Engine::Simd, 2),
        (Engine::Simd, 3),
        (Engine::Simd, 9),
        (Engine::Simd, 20),
        (Engine::Reference, 2),
        (Engine::Reference, 3),
    ] {
        let run = |max_samples| {
            let paper = paper_model(items);
            let mdp = Selection::new(paper.priors().to_vec(), paper.costs()[0], max_samples).unwrap();
            one_thread.install(|| {
                let before = ALLOCATIONS.get();
                let evaluation = evaluate(&mdp, &policy, Worlds::Prior, Batch::new(200, 1).engine(engine)).unwrap();
                (ALLOCATIONS.get() - before, evaluation.samples.mean)
            })
        };
        // The first run builds the quadrature rules.
        let [_, short, long] = [199, 2, 199].map(run);
        assert!(long.1 > 10.0 * short.1);
        assert_eq!(long.0, short.0, "{engine} engine, {items} items");
    }
}
