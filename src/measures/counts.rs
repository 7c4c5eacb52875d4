//! People who pass a line or an exit, and their flow.

use super::ratio;

/// The fewest people for whom a flow is given. With fewer, a flow means little.
const LEAST_FOR_FLOW: usize = 10;
/// The shortest time over which a peak flow is taken, in s. Over a shorter time, the peak would be chance.
const PEAK_S: f64 = 15.0;

#[derive(Debug, Clone, Default)]
pub struct Crossings {
    /// The time of each person's first crossing, ascending.
    pub first_s: Vec<f64>,
    pub forward: u32,
    pub backward: u32,
}

/// The steady part of N crossing times, which experiments report: from number ceil(0.1 N) to number ceil(0.9 N).
fn steady_part(times_s: &[f64]) -> Option<&[f64]> {
    let count = Some(times_s.len()).filter(|&count| count >= LEAST_FOR_FLOW)?;
    Some(&times_s[count.div_ceil(10) - 1..(9 * count).div_ceil(10)])
}

/// The start and the end of the steady flow, in s: the times by which 10 % and 90 % of the people had crossed.
pub fn steady_span(times_s: &[f64]) -> Option<[f64; 2]> {
    steady_part(times_s).map(|part| [part[0], part[part.len() - 1]])
}

/// The steady flow, in people per second: the flow between the times by which 10 % and 90 % of the people had crossed.
pub fn flow(times_s: &[f64]) -> Option<f64> {
    let [from_s, to_s] = steady_span(times_s)?;
    ratio((steady_part(times_s)?.len() - 1) as f64, to_s - from_s)
}

/// The highest flow between two crossings that are at least 15 s and ten people apart, in people per second.
/// It is never under the steady flow.
pub fn peak_flow(times_s: &[f64]) -> Option<f64> {
    let from = |(first, &from_s): (usize, &f64)| {
        let last = times_s.partition_point(|&time_s| time_s < from_s + PEAK_S).max(first + LEAST_FOR_FLOW);
        ratio((last - first) as f64, times_s.get(last)? - from_s)
    };
    Some(times_s.iter().enumerate().map_while(from).fold(flow(times_s)?, f64::max))
}

/// The most of some ascending times that lie within one minute.
pub fn busiest_minute(times_s: &[f64]) -> u32 {
    let within =
        |(first, &from_s): (usize, &f64)| times_s.partition_point(|&time_s| time_s < from_s + 60.0 - 1e-6) - first;
    times_s.iter().enumerate().map(within).max().unwrap_or(0) as u32
}

#[cfg(test)]
mod tests {
    use super::{flow, peak_flow};

    #[test]
    fn the_peak_flow_is_that_of_the_busier_wave_and_ignores_the_lull() {
        let waves = (0..40).map(f64::from).chain((0..60).map(|index| 300.0 + 0.5 * f64::from(index)));
        let times = Vec::from_iter(waves);
        assert!(peak_flow(&times) == Some(2.0) && flow(&times) < Some(0.3));
    }

    #[test]
    fn flow_leaves_out_the_first_and_last_tenth() {
        let mut times: Vec<f64> = (0..20).map(|index| 10.0 + 0.5 * f64::from(index)).collect();
        (times[0], times[18], times[19]) = (0.0, 90.0, 99.0);
        assert_eq!(flow(&times), Some(2.0));
    }

    #[test]
    fn too_few_people_or_no_time_give_no_flow() {
        assert_eq!(flow(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]), None);
        assert_eq!(flow(&[4.0; 12]), None);
    }
}
