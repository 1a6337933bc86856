//! One table, as different people and programs save it.

use crate::{CLEAN, Folder, HEADER, assert_refused, mapping, only, read, read_all, trials};
use metamdp::data::{DecimalMark, Mapping, read_files};

#[track_caller]
fn assert_reads_as_clean(contents: impl AsRef<[u8]>) {
    assert_eq!(only(read(contents)).dataset.trials(), trials());
}

fn each_line(change: impl Fn(&str) -> String) -> String {
    CLEAN.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn byte_order_marks_and_utf_16() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_reads_as_clean(&marked);
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_reads_as_clean(marked.replace(',', "\t").encode_utf16().flat_map(order).collect::<Vec<_>>());
    }
}

#[test]
fn text_in_another_encoding_is_refused_by_name() {
    let latin_1: Vec<u8> = CLEAN.chars().map(|symbol| symbol as u8).collect();
    assert_refused(read(latin_1), &["line 6, column subject", "CSV UTF-8"]);
}

#[test]
fn line_ends_change_neither_the_trials_nor_the_line_numbers() {
    for end in ["\n", "\r\n", "\r"] {
        assert_reads_as_clean(CLEAN.replace('\n', end));
        assert_reads_as_clean(CLEAN.trim_end().replace('\n', end));
        assert_refused(read(format!("Snacks\n\n{CLEAN}\nbob,1,2,3,7,1,slow\n").replace('\n', end)), &["line 10,"]);
    }
}

#[test]
fn delimiters_quotes_and_decimal_commas() {
    for delimiter in [";", "\t", ", ", " ; "] {
        assert_reads_as_clean(CLEAN.replace(',', delimiter));
    }
    assert_reads_as_clean(CLEAN.replace(',', ";").replace('.', ","));
    assert_reads_as_clean(each_line(|line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))));
    assert_reads_as_clean(each_line(|line| format!("{line},")));
}

#[test]
fn padded_and_recased_headers() {
    assert_reads_as_clean(CLEAN.replace(HEADER, " Subject ,TRIAL,  Choice,Value 1,VALUE_2 ,Item,Duration (ms)"));
}

#[test]
fn reordered_and_extra_columns() {
    assert_reads_as_clean(each_line(|line| line.rsplit(',').collect::<Vec<_>>().join(",")));
    let numbered = CLEAN.lines().skip(1).enumerate().map(|(row, line)| format!("{row},{line},\"x, {row}\"\n"));
    assert_reads_as_clean(format!(",{HEADER},gaze position\n{}", numbered.collect::<String>()));
}

#[test]
fn empty_rows_a_title_and_a_repeated_header() {
    assert_reads_as_clean(each_line(|line| format!("{line}\n\n,,,,,,\n  ")));
    assert_reads_as_clean(format!("Snack study; wave 2\nExported,2024-05-01\n\n{CLEAN}"));
    assert_reads_as_clean(format!("sep=;\n{}", CLEAN.replace(',', ";")));
    assert_reads_as_clean(CLEAN.replace("Zoë", &format!("{HEADER}\nZoë")));
}

#[test]
fn interleaved_trials() {
    let lines: Vec<_> = CLEAN.lines().collect();
    assert_reads_as_clean([0, 1, 3, 5, 2, 4].map(|line| lines[line]).join("\n"));
}

#[test]
fn an_ambiguous_number_is_settled_by_the_others_or_refused() {
    let duration = |rating: &str, cell: &str, mark| {
        let text = format!("{}\na;1;2;{rating};7;1;300\na;1;2;{rating};7;2;{cell}\n", HEADER.replace(',', ";"));
        let readings = read_all(text, &[], &mapping(|mapping| mapping.decimal_mark = mark));
        readings.map(|readings| readings[0].dataset.trials()[0].dwell_ms(1))
    };
    for cell in ["1,234", "1.234"] {
        assert_refused(duration("3", cell, None), &["line 3, column duration_ms", cell, "`decimal_mark`"]);
    }
    assert_refused(duration("3.5", "1,234", None), &["`decimal_mark`"]);
    assert_refused(duration("3,5", "1.234", None), &["`decimal_mark`"]);
    assert_eq!(duration("3,5", "1,234", None).unwrap(), 1.234);
    assert_eq!(duration("3", "1,234", Some(DecimalMark::Point)).unwrap(), 1234.0);
    assert_eq!(duration("3", "1,234", Some(DecimalMark::Comma)).unwrap(), 1.234);
    assert_eq!(duration("3", "1.234,5", None).unwrap(), 1234.5);

    assert_refused(read(CLEAN.replace("1234", "\"1,234\"")), &["line 6", "`decimal_mark`"]);
    assert_refused(read(CLEAN.replace("1234", "1,234")), &["line 6", "8 cells"]);
}

#[test]
fn a_file_is_known_by_its_content() {
    for name in ["report.xls", "study.xlsx", "study"] {
        let readings = read_files(&[Folder::new().file(name, CLEAN.replace(',', "\t"))], &[], &Mapping::default());
        assert_eq!(only(readings).dataset.trials(), trials());
    }
}

#[test]
fn two_spellings_of_an_accent_are_one_name() {
    let dataset = only(read(format!("{CLEAN}Zoe\u{308},2,2,3,7,2,300\nZoe\u{308},1,2,-2.5,4,1,90\n"))).dataset;
    assert_eq!(
        dataset.by_subject().iter().map(|(name, own)| (*name, own.len())).collect::<Vec<_>>(),
        [("ann", 2), ("Zoë", 2)]
    );

    let declared = mapping(|mapping| {
        (mapping.subject_column, mapping.keep) = (Some("Élève".into()), vec!["élève=Zoe\u{308}".into()])
    });
    let reading = only(read_all(CLEAN.replace("subject", "E\u{301}le\u{300}ve"), &[], &declared));
    assert_eq!(reading.dataset.trials(), &trials()[2..]);
}
