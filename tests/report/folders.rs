//! A report's folder holds one report, and whatever else its owner put there.

use crate::{dataset, random_people};
use metamdp::{
    Dataset,
    report::{Report, Study},
};
use std::{fs, path::Path};

fn people(subjects: usize) -> Dataset {
    dataset(random_people(2, subjects).trials().iter().step_by(10).cloned())
}

fn save(people: Dataset, folder: &Path) -> metamdp::Result<()> {
    Report::new([Study::new(people)]).save(folder, 1).map(drop)
}

fn subjects(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder.join("1-made-up/subjects")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_later_report_removes_the_earlier_one_but_nothing_of_the_users() {
    // Version 0.1.0 wrote the same files, and no list of them.
    for has_list in [true, false] {
        let temporary = tempfile::tempdir().unwrap();
        let folder = temporary.path();
        save(people(3), folder).unwrap();
        if !has_list {
            fs::remove_dir_all(folder.join(".metamdp")).unwrap();
            let page = fs::read_to_string(folder.join("index.html")).unwrap();
            fs::write(
                folder.join("index.html"),
                page.replace(concat!("metamdp ", env!("CARGO_PKG_VERSION")), "metamdp 0.1.0"),
            )
            .unwrap();
        }
        let of_subject = |name| folder.join("1-made-up/subjects").join(name);
        fs::copy(of_subject("2-s1.svg"), of_subject("2-s1-copy.svg")).unwrap();
        fs::write(of_subject("3-s2.csv"), "my notes").unwrap();
        save(people(1), folder).unwrap();
        assert_eq!(subjects(folder), ["1-s0.csv", "1-s0.svg", "2-s1-copy.svg", "3-s2.csv"]);

        let page = fs::read(folder.join("index.html")).unwrap();
        assert!(Report::guard_for(folder, &[people(2)]).check().is_ok());
        for refusal in [Report::guard_for(folder, &[people(3)]).check(), save(people(3), folder)] {
            assert!(refusal.unwrap_err().to_string().contains("3-s2.csv"));
        }
        assert_eq!(fs::read(folder.join("index.html")).unwrap(), page);
        assert_eq!(fs::read_to_string(of_subject("3-s2.csv")).unwrap(), "my notes");
    }
}

#[test]
fn the_folder_of_a_data_set_goes_with_it() {
    let folder = tempfile::tempdir().unwrap();
    save(people(1), folder.path()).unwrap();
    save(people(1).renamed("other"), folder.path()).unwrap();
    assert_eq!(["1-made-up", "1-other"].map(|name| folder.path().join(name).exists()), [false, true]);
}
