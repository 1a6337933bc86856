//! Parts of a data set.

use crate::trial;
use metamdp::{Dataset, Fixation, RatingScale, Subset, TimeOut};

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
