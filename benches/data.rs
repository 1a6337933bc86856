//! Reading and writing trials. An item is a row, and `max alloc` is the peak of the heap.

use divan::{AllocProfiler, Bencher, counter::ItemsCount};
use metamdp::{
    SimRng,
    data::{Mapping, read_files, read_trials, write_trials},
};
use std::{
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};
use tempfile::TempDir;

#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

const ROWS: [usize; 2] = [1_000_000, 10_000_000];
/// About as in people's choices between two or three items.
const FIXATIONS_A_TRIAL: usize = 4;

fn main() {
    divan::main();
}

/// Saves a table whose rows `row` makes from their positions.
fn table(path: &Path, header: &str, rows: usize, row: impl Fn(usize) -> String) -> PathBuf {
    let mut file = BufWriter::new(File::create(path).unwrap());
    writeln!(file, "{header}").unwrap();
    (0..rows).for_each(|position| writeln!(file, "{}", row(position)).unwrap());
    file.flush().unwrap();
    path.into()
}

fn subject_and_id(trial: usize) -> String {
    format!("s{},{}", trial / 200, trial % 200)
}

/// The position of a best item, which is the one chosen, and the cells of the ratings.
fn best_and_ratings<const N: usize>(trial: usize) -> (usize, String) {
    let mut rng = SimRng::stream(1, trial as u64);
    let ratings = [(); N].map(|()| rng.index(11));
    ((0..N).max_by_key(|&item| ratings[item]).unwrap(), ratings.map(|rating| rating.to_string()).join(","))
}

fn duration(row: usize) -> usize {
    100 + SimRng::stream(2, row as u64).index(900)
}

/// Three items and a condition, in the clean layout.
fn clean_file(folder: &TempDir, rows: usize) -> PathBuf {
    let header = "subject,trial,choice,value_1,value_2,value_3,item,duration_ms,group";
    table(&folder.path().join("clean.csv"), header, rows, |row| {
        let trial = row / FIXATIONS_A_TRIAL;
        let (name, (best, ratings)) = (subject_and_id(trial), best_and_ratings::<3>(trial));
        format!("{name},{},{ratings},{},{},g{}", 1 + best, 1 + row % 3, duration(row), trial % 2)
    })
}

#[divan::bench(args = ROWS, sample_count = 3, sample_size = 1)]
fn read_clean(bencher: Bencher, rows: usize) {
    let folder = TempDir::new().unwrap();
    let path = clean_file(&folder, rows);
    bencher.counter(ItemsCount::new(rows)).bench(|| read_trials(&path).unwrap());
}

/// The aDDM Toolbox's two files, with no two neighbouring fixation rows from one trial.
#[divan::bench(args = ROWS, sample_count = 3, sample_size = 1)]
fn read_two_files_interleaved(bencher: Bencher, rows: usize) {
    let (folder, count) = (TempDir::new().unwrap(), rows / FIXATIONS_A_TRIAL);
    let trials = table(&folder.path().join("a.csv"), "parcode,trial,choice,item_left,item_right", count, |trial| {
        let (best, ratings) = best_and_ratings::<2>(trial);
        format!("{},{},{ratings}", subject_and_id(trial), [-1, 1][best])
    });
    let fixations = table(&folder.path().join("b.csv"), "parcode,trial,fix_item,fix_time", rows, |row| {
        format!("{},{},{}.000000", subject_and_id(row % count), 1 + row / count % 2, duration(row))
    });
    bencher
        .counter(ItemsCount::new(rows))
        .bench(|| read_files(&[&trials], &[&fixations], &Mapping::default()).unwrap());
}

#[divan::bench(args = [ROWS[0]], sample_count = 3, sample_size = 1)]
fn write_clean(bencher: Bencher, rows: usize) {
    let folder = TempDir::new().unwrap();
    let path = clean_file(&folder, rows);
    let datasets = read_trials(&path).unwrap();
    bencher.counter(ItemsCount::new(rows)).bench(|| write_trials(&path, &datasets).unwrap());
}
