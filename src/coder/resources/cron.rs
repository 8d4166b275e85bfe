//! Schedules as the provider and the agent read them: seconds first, and an optional day of the
//! week. <https://pkg.go.dev/github.com/robfig/cron/v3#hdr-CRON_Expression_Format>

use crate::diagnostic::words::{clip, count, quote};

struct Field {
    name: &'static str,
    least: i64,
    most: i64,
    /// The words for its values, from the least.
    words: &'static str,
}

const FIELDS: [Field; 6] = [
    Field { name: "second", least: 0, most: 59, words: "" },
    Field { name: "minute", least: 0, most: 59, words: "" },
    Field { name: "hour", least: 0, most: 23, words: "" },
    Field { name: "day of the month", least: 1, most: 31, words: "" },
    Field {
        name: "month",
        least: 1,
        most: 12,
        words: "jan feb mar apr may jun jul aug sep oct nov dec",
    },
    Field { name: "day of the week", least: 0, most: 6, words: "sun mon tue wed thu fri sat" },
];

/// Gives the descriptor, such as `@daily`, if the schedule is one. The error is a clause.
pub fn parse(mut schedule: &str) -> Result<Option<&str>, String> {
    // Which zones there are depends on the machine, so any is taken.
    if schedule.starts_with("TZ=") || schedule.starts_with("CRON_TZ=") {
        schedule = schedule.split_once(' ').map_or("", |(_, rest)| rest.trim());
    }
    if schedule.starts_with('@') {
        return Ok(Some(schedule));
    }

    let written = schedule.split_whitespace().count();
    if !(5..=6).contains(&written) {
        return Err(format!("it has {}, and needs 5 or 6", count(written, "field")));
    }
    for (field, list) in FIELDS.iter().zip(schedule.split_whitespace()) {
        let mut ranges = list.split(',').filter(|range| !range.is_empty());
        if let Some(range) = ranges.find(|range| field.range(range).is_none()) {
            let Field { name, least, most, .. } = field;
            let range = quote(&clip(range));
            return Err(format!("{range} is no {name} or range of them, from {least} to {most}"));
        }
    }
    Ok(None)
}

/// The fields that mean the same as a descriptor.
pub fn fields_for(descriptor: &str) -> Option<&'static str> {
    Some(match descriptor {
        "@yearly" | "@annually" => "0 0 0 1 1 *",
        "@monthly" => "0 0 0 1 * *",
        "@weekly" => "0 0 0 * * 0",
        "@daily" | "@midnight" => "0 0 0 * * *",
        "@hourly" => "0 0 * * * *",
        _ => return None,
    })
}

impl Field {
    /// The ends of `VALUE`, `VALUE-VALUE`, `*` or `?`, each of which may be followed by `/STEP`.
    fn range(&self, written: &str) -> Option<(i64, i64)> {
        let (range, step) = written.split_once('/').unwrap_or((written, "1"));
        step.parse::<i64>().ok().filter(|step| *step > 0)?;

        let (first, last) = match range.split('-').collect::<Vec<_>>()[..] {
            ["*" | "?", ..] => (self.least, self.most),
            [only] => (self.value(only)?, self.value(only)?),
            [first, last] => (self.value(first)?, self.value(last)?),
            _ => return None,
        };
        (self.least <= first && first <= last && last <= self.most).then_some((first, last))
    }

    fn value(&self, written: &str) -> Option<i64> {
        let mut words = (self.least..).zip(self.words.split_whitespace());
        let named = words.find(|(_, word)| word.eq_ignore_ascii_case(written));
        named.map(|(value, _)| value).or_else(|| written.parse().ok())
    }
}

#[test]
fn schedules_are_read_as_coder_reads_them() {
    let taken = [
        "0 */15 9-17 ? * MON-FRI",
        "*/5 * * * *",
        "0 0,30, 22 1 jan-Dec 0",
        "CRON_TZ=Europe/Paris 0 0 6 * * *",
        " 5/10  +1 * * * * ",
    ];
    for schedule in taken {
        assert_eq!(parse(schedule), Ok(None), "{schedule}");
    }

    let refused = [
        "",
        "* * * *",
        "* * * * * * *",
        "0 0 24 * * *",
        "0 0 * * 0",
        "0 0 0 * * 7",
        "0 0 17-9 * * *",
        "*/0 * * * * *",
        "*/2/3 * * * * *",
        "1-2-3 * * * * *",
        "0 0 0 L * *",
        "0 0 0 * MON *",
        "TZ=UTC",
    ];
    for schedule in refused {
        assert!(parse(schedule).is_err(), "{schedule}");
    }
    assert_eq!(parse("TZ=UTC @daily"), Ok(Some("@daily")));
}
