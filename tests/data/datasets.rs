//! Parts of a data set.

use crate::{assert_refused, trial};
use metamdp::{Dataset, Fixation, Gaze, RatingScale, Subset, TimeOut, Trial, TrialSummary};

pub fn timed_study() -> Dataset {
    let chosen = |id| trial("ann", id, &[3.0, 7.0], 1, &[(1, 300.0)]).with_conditions(["a@b.org", "high"]);
    let late = |id, looks: &[Fixation]| {
        TimeOut::new(&[4.0, 5.0], looks.to_vec()).unwrap().labelled("ann", id).with_conditions(["a@b.org", "low"])
    };
    let dataset = Dataset::with_conditions("study", vec!["mail".into(), "Hunger".into()], vec![chosen(1), chosen(2)]);
    dataset.unwrap().with_deadline(3000.0, vec![late(3, &[Fixation::new(0, 2900.0)]), late(4, &[])]).unwrap()
}

#[test]
fn a_half_has_its_own_time_outs() {
    let odd = timed_study().select(Subset::Odd).unwrap();
    assert_eq!((odd.trials().len(), odd.deadline_ms()), (1, Some(3000.0)));
    assert_eq!(odd.time_outs(), &timed_study().time_outs()[..1]);
}

#[test]
fn only_the_named_conditions_are_kept() {
    let kept = timed_study().keeping_conditions(&["subject", "hunger", "Hunger"]);
    assert_eq!(kept.condition_names(), ["Hunger"]);
    assert!(kept.trials()[0].conditions().eq(["high"]) && kept.time_outs()[1].conditions().eq(["low"]));
    assert!(!format!("{kept:?}").contains("a@b.org"));
}

#[test]
fn a_pinned_scale_outlasts_a_selection() {
    assert_eq!(timed_study().rating_scale().unwrap().origin(), 5.0);
    let scale = RatingScale::new(4.0, 2.0).unwrap();
    let odd = timed_study().with_rating_scale(scale).select(Subset::Odd).unwrap();
    assert_eq!(odd.rating_scale().unwrap(), scale);
    assert_eq!(RatingScale::of(&odd, 0.5).unwrap().value(7.0), 2.5);
}

#[test]
fn totals_and_shares_keep_what_does_not_need_the_order() {
    let looked =
        trial("ann", 1, &[3.0, 7.0, 5.0], 1, &[(1, 300.0), (0, 250.0), (1, 450.0)]).with_rt_ms(1200.0).unwrap();
    let sequences = Dataset::new("study", vec![looked]).unwrap();
    for (gaze, total) in [(Gaze::Sequences, 1000.0), (Gaze::Totals, 1000.0), (Gaze::Shares, 1200.0)] {
        let dataset = sequences.clone().reduced_to(gaze).unwrap();
        let (trial, summary) = (&dataset.trials()[0], TrialSummary::of(dataset.trials()));
        assert_eq!((dataset.gaze(), trial.total_fixation_ms(), trial.gaze_share(1)), (gaze, total, 0.75));
        assert_eq!(trial.dwell_times_ms(), [0.25 * total, 0.75 * total, 0.0]);
        assert_eq!((summary.mean_rt_ms, summary.fixations), (Some(1200.0), (gaze == Gaze::Sequences).then_some(3)));
        assert_eq!(dataset.require_sequences("this test").is_ok(), gaze == Gaze::Sequences);
    }
    assert_refused(sequences.reduced_to(Gaze::Shares).unwrap().reduced_to(Gaze::Totals), &["only gaze shares"]);
}

#[test]
fn shares_are_rescaled_but_cannot_exceed_one() {
    let shared = |shares: &[f64]| Trial::from_shares(&[3.0, 7.0], 1, shares, 800.0);
    assert_eq!(shared(&[0.125, 0.375]).unwrap().dwell_times_ms(), [200.0, 600.0]);
    assert_refused(shared(&[0.7, 0.7]), &["1 or less"]);
    assert_refused(shared(&[1.0]), &["length of shares"]);
    let mixed = vec![shared(&[0.5, 0.5]).unwrap(), trial("ann", 1, &[3.0, 7.0], 1, &[])];
    assert_refused(Dataset::new("study", mixed), &["mixes gaze shares with sequences"]);
}
