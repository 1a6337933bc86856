//! The episodes that wait for a lane, whose worlds are drawn many at a time.

use super::{
    column::{CAPACITY, Column, Groups},
    problem::Problem,
    random::Key,
};
use crate::{mdp::Job, rng::SimRng};
use fearless_simd::prelude::*;

pub struct Queue<'a> {
    pub jobs: &'a [Job],
    seed: u64,
    started: usize,
    /// Of the next jobs, each in the lane of its position: the key, and each item's true value.
    pub key: [Column<u32>; 2],
    pub values: Vec<Column<f32>>,
}

impl<'a> Queue<'a> {
    pub fn new(problem: &Problem, seed: u64, jobs: &'a [Job]) -> Self {
        Self { jobs, seed, started: 0, key: Default::default(), values: vec![Column::default(); problem.items.len()] }
    }

    /// The position of the next job, if any is left.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, problem: &Problem) -> Option<usize> {
        let position = Some(self.started).filter(|&position| position < self.jobs.len())?;
        if position % CAPACITY == 0 {
            self.draw(simd, problem);
        }
        self.started += 1;
        Some(position)
    }

    #[inline(always)]
    fn draw<S: Simd>(&mut self, simd: S, problem: &Problem) {
        let jobs = &self.jobs[self.started..self.jobs.len().min(self.started + CAPACITY)];
        for (lane, job) in jobs.iter().enumerate() {
            let key = SimRng::subseed(self.seed, job.stream);
            (self.key[0][lane], self.key[1][lane]) = (key as u32, (key >> 32) as u32);
        }
        for (index, (values, item)) in self.values.iter_mut().zip(&problem.items).enumerate() {
            for at in Groups::new(simd, 0..jobs.len()) {
                let value = Key(self.key[0].get(at), self.key[1].get(at)).value(at.splat(index as u32));
                values.set(at, value.mul_add(item.true_sd, item.true_mean));
            }
        }
    }
}
