//! Detects outliers from what people did and who their friends are, without looking at who was made an outlier.

use rayon::prelude::*;

use super::friends::HOPS_SHIFT;
use super::keys::{DAWN_S, DAY_S, HOUR_S, Mode};
use super::meetings::HEADWAYS_S;
use super::people::Spot;
use super::{Activity, Census, City, Life};
use crate::measures::Spread;

/// An activity is rare while less than this share of the people are doing it.
const RARE: f64 = 0.05;
/// A day with at least this much time in rare activities is flagged as a temporal outlier, in s.
const LONG_S: f64 = 2.0 * HOUR_S;
/// Someone is alone on a day on which they are near a friend for less than this share of their time on the way.
const ALONE_SHARE: f64 = 0.1;
/// However long their trips, that share asks for no more than this, in s.
const ALONE_S: f64 = 60.0;
/// Someone is also alone if they have company for less than this share of the time that their friends have it.
const SHARE_OF_FRIENDS: f64 = 0.5;
/// Two people keep the same hours if they leave for work, and leave work, within this time of each other, in s.
const SAME_HOUR_S: f64 = 300.0;
/// Two people leave work together if they do so within this time of each other, in s.
const LEAVING_S: f64 = 10.0;
/// Whoever leaves home this soon after waking may have missed their friends by oversleeping, in s.
const HASTE_S: f64 = 1200.0;
/// No file of riders is longer than this many headways.
const LONGEST_FILE: f64 = 30.0;
/// A friend could have been met if their hours are within this time of one's own, in s.
const MEETING_S: f64 = 900.0;

/// Whether one person's day was made an outlier, and whether it was flagged as one. Each array has an entry for the
/// temporal, the spatial and the social kind.
pub struct Verdict {
    pub person: u32,
    pub day: i32,
    pub is_made: [bool; 3],
    pub is_flagged: [bool; 3],
}

#[derive(Default)]
pub struct Detected {
    /// The people's days that were made or flagged as outliers.
    pub verdicts: Vec<Verdict>,
    /// For each kind, whether its detector found nobody to judge, or would have flagged most of those whom it judged. It
    /// then flags nobody.
    pub cannot_tell: [bool; 3],
}

/// What someone was seen to do on one day.
#[derive(Default)]
struct Day {
    is_made: [bool; 2],
    rare_s: f64,
    workplace: Option<Spot>,
    /// When they left for work, and when they left work.
    hours_s: [Option<f64>; 2],
    woke_s: Option<f64>,
    /// When they reached work.
    at_work_s: f64,
    /// Where they slept at the start of the day, and where at its end.
    beds: [Option<Spot>; 2],
    travelling_s: f64,
    together_s: f64,
}

impl Day {
    fn of(life: &Life<'_>, day: i32, censuses: &[Census]) -> Self {
        let (end_s, dusk_s) = (censuses[censuses.len() - 1].time_s, DAWN_S + f64::from(day + 1) * DAY_S);
        let mut seen = Self::default();
        for (activity, appointment, [from_s, to_s]) in life.spells(end_s).take_while(|(_, one, _)| one.day <= day) {
            let bed = (activity == Activity::Asleep).then_some(appointment.spot);
            if appointment.day < day {
                seen.beds[0] = bed.or(seen.beds[0]);
                continue;
            }
            (seen.is_made, seen.beds[1]) = (appointment.is_odd, bed.or(seen.beds[1]));
            seen.rare_s += rare_s(censuses, activity, [from_s, to_s.min(dusk_s)]);
            if activity == Activity::Travelling {
                seen.travelling_s += to_s - from_s;
            } else if activity == Activity::AtHome {
                seen.woke_s.get_or_insert(from_s);
            } else if activity == Activity::AtWork {
                (seen.workplace, seen.at_work_s, seen.hours_s[1]) = (Some(appointment.spot), from_s, Some(to_s));
            }
            if appointment.activity == Activity::AtWork {
                seen.hours_s[0].get_or_insert(from_s);
            }
        }
        let visits = life.appointments.iter().zip(&life.visits).filter(|(appointment, _)| appointment.day == day);
        Self { together_s: visits.map(|(_, visit)| visit.together_s).sum(), ..seen }
    }

    fn works_with(&self, other: &Self) -> bool {
        self.workplace.zip(other.workplace).is_some_and(|(own, theirs)| own.building == theirs.building)
    }

    fn keeps_hours_of(&self, other: &Self, within_s: f64) -> bool {
        let is_near = |(own, theirs): (&Option<f64>, Option<f64>)| {
            own.zip(theirs).is_some_and(|(own, theirs)| (own - theirs).abs() <= within_s)
        };
        self.hours_s.iter().zip(other.hours_s).all(is_near)
    }

    fn leaves_with(&self, other: &Self) -> bool {
        self.hours_s[1].zip(other.hours_s[1]).is_some_and(|(own, theirs)| (own - theirs).abs() <= LEAVING_S)
    }

    /// Whether they slept or worked out of place. `fellows` are the days of their friends who travel as they do.
    fn is_astray(&self, city: &City, fellows: &[&Self]) -> bool {
        let sleeps_away =
            self.beds[0].zip(self.beds[1]).is_some_and(|(before, after)| before.building != after.building);
        let Some(workplace) = self.workplace else { return sleeps_away };
        let stays_home = self.beds[0].is_some_and(|bed| bed.position == workplace.position);
        let in_step = Vec::from_iter(fellows.iter().filter(|fellow| self.keeps_hours_of(fellow, SAME_HOUR_S)));
        let is_missed = in_step.array_windows().any(|[first, second]| first.works_with(second));
        let has_colleague = fellows.iter().any(|fellow| self.works_with(fellow));
        sleeps_away || stays_home || (!has_colleague && (is_missed || city.places[1].is_unusual(&workplace)))
    }

    /// `None` for someone who had no friend to travel with. `contacts` gives the days of their friends' friends too.
    fn is_alone<'a>(&self, mode: Mode, fellows: &[&Self], contacts: impl FnOnce() -> Vec<&'a Self>) -> Option<bool> {
        let could_meet =
            |one: &&&Self| self.works_with(one) && self.keeps_hours_of(one, MEETING_S) && one.travelling_s > 0.0;
        let near = Vec::from_iter(fellows.iter().filter(could_meet));
        let usual_s = Spread::of(near.iter().map(|one| one.together_s))?.median;
        let least_s = (ALONE_SHARE * self.travelling_s).min(ALONE_S).max(SHARE_OF_FRIENDS * usual_s);
        // A jam can throw someone together with friends who set off without them.
        let is_left_out = near.array_windows().any(|[first, second]| first.leaves_with(second));
        // Friends who set off together may soon part for their homes, and that is no shunning.
        let leaves_with_any = |others: &[&Self]| others.iter().any(|one| self.works_with(one) && self.leaves_with(one));
        let seems_alone = !leaves_with_any(fellows) && (is_left_out || self.together_s < least_s);
        // One may fall in with a file of riders by chance, but hardly both in the morning and in the evening.
        let in_file =
            |a: &Self, b: &Self| (a.at_work_s - b.at_work_s).abs() <= LONGEST_FILE * HEADWAYS_S[mode as usize];
        let overslept = self.woke_s.zip(self.hours_s[0]).is_some_and(|(woke_s, left_s)| left_s - woke_s < HASTE_S);
        let rides_apart = mode != Mode::Foot
            && !overslept
            && near.len() > 2
            && near.array_windows().all(|[first, second]| in_file(first, second))
            && !near.iter().any(|one| in_file(self, one));
        // In a long file, those nearby may be only friends of friends.
        (self.travelling_s > 0.0).then(|| rides_apart || (seems_alone && !leaves_with_any(&contacts())))
    }
}

fn rare_s(censuses: &[Census], activity: Activity, [from_s, to_s]: [f64; 2]) -> f64 {
    let people: u32 = censuses[0].doing.iter().sum();
    let first = censuses.partition_point(|census| census.time_s <= from_s).saturating_sub(1);
    let spans = censuses[first..].array_windows().take_while(|[census, _]| census.time_s < to_s);
    let rare = spans.filter(|[census, _]| f64::from(census.doing(activity)) < RARE * f64::from(people));
    rare.map(|[census, next]| (next.time_s.min(to_s) - census.time_s.max(from_s)).max(0.0)).sum()
}

/// Only whole days from 04:00 to 04:00 count.
pub fn detect(city: &City, lives: &[Life<'_>], censuses: &[Census]) -> Detected {
    let [start_s, end_s] = [censuses[0].time_s, censuses[censuses.len() - 1].time_s];
    // For each kind, the days that were judged and those that were flagged.
    let (mut verdicts, mut counts) = (Vec::new(), [[0; 2]; 3]);
    let mut was_away = vec![false; lives.len()];
    for day in ((start_s - DAWN_S) / DAY_S).ceil() as i32..((end_s - DAWN_S) / DAY_S).floor() as i32 {
        let mut days = Vec::from_par_iter(lives.par_iter().map(|life| Day::of(life, day, censuses)));
        for (seen, was_away) in days.iter_mut().zip(&mut was_away) {
            // Coming home after a night away is not odd.
            let is_away = !*was_away && seen.beds[0].zip(seen.beds[1]).is_some_and(|(a, b)| a.building != b.building);
            seen.beds[1].take_if(|_| *was_away);
            *was_away = is_away;
        }
        for (person, seen) in (0..).zip(&days) {
            let (citizen, friends) = (&city.people[person as usize], city.friendships.of(person).iter());
            let fellows = friends.filter(|&&friend| city.people[friend as usize].mode == citizen.mode);
            let fellows = Vec::from_iter(fellows.map(|&friend| &days[friend as usize]));
            let contacts = || {
                let ids =
                    city.friendships.contacts(person, 2).into_iter().map(|one| (one % (1 << HOPS_SHIFT)) as usize);
                ids.filter(|&id| city.people[id].mode == citizen.mode).map(|id| &days[id]).collect()
            };
            let is_alone = seen.is_alone(citizen.mode, &fellows, contacts);
            let flags = [Some(seen.rare_s >= LONG_S), Some(seen.is_astray(city, &fellows)), is_alone];
            for (count, flag) in counts.iter_mut().zip(flags) {
                *count = [count[0] + usize::from(flag.is_some()), count[1] + usize::from(flag == Some(true))];
            }
            let (is_made, is_flagged) =
                ([seen.is_made[0], seen.is_made[1], citizen.is_aloof], flags.map(|flag| flag == Some(true)));
            verdicts.extend((is_made.contains(&true) || is_flagged.contains(&true)).then_some(Verdict {
                person,
                day,
                is_made,
                is_flagged,
            }));
        }
    }
    let cannot_tell = counts.map(|[judged, flagged]| judged == 0 || 2 * flagged > judged);
    for verdict in &mut verdicts {
        verdict.is_flagged = [0, 1, 2].map(|kind| verdict.is_flagged[kind] && !cannot_tell[kind]);
    }
    verdicts.retain(|verdict| verdict.is_made.contains(&true) || verdict.is_flagged.contains(&true));
    verdicts.sort_by_key(|verdict| (verdict.person, verdict.day));
    Detected { verdicts, cannot_tell }
}
