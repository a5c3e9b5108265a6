//! Which rows today's arithmetic would give again. Each family of models has its own version.

use bakeoff_shared::{Campaign, NUMERICS};
use rusqlite::Connection;

use crate::Result;

/// SQL for whether this build would give a row again.
pub(crate) fn is_reproducible(campaign: &Campaign) -> String {
    format!("reproducible AND numerics = {}", expected(campaign))
}

/// SQL for the `numerics` that this build gives a row's model.
fn expected(campaign: &Campaign) -> String {
    by_model(campaign.named_models().iter().map(|model| (&*model.name, model.numerics())))
}

fn by_model<'a>(models: impl Iterator<Item = (&'a str, u32)>) -> String {
    let case = |(name, numerics): (&str, _)| {
        format!(" WHEN '{}' THEN {numerics}", name.replace('\'', "''"))
    };
    let cases: String = models.filter(|&(_, numerics)| numerics != NUMERICS).map(case).collect();
    if cases.is_empty() {
        NUMERICS.to_string()
    } else {
        format!("CASE model{cases} ELSE {NUMERICS} END")
    }
}

pub(crate) fn any_other(connection: &Connection, campaign: &Campaign) -> Result<bool> {
    let expected = expected(campaign);
    // Where all models have one version, two ranges of an index answer without a row being read.
    let any = |comparison| {
        format!(
            "EXISTS (SELECT 1 FROM outcomes WHERE numerics {comparison} {expected} AND +position IS NOT NULL)"
        )
    };
    let query = format!("SELECT {} OR {}", any("<"), any(">"));
    Ok(connection.query_row(&query, [], |row| row.get(0))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raised_family_outdates_only_its_own_rows() {
        let expected = by_model([("nb", NUMERICS), ("it's", NUMERICS + 1)].into_iter());
        let query = format!("SELECT {expected} FROM (SELECT ? AS model)");
        let connection = Connection::open_in_memory().unwrap();
        let of = |model| connection.query_row(&query, [model], |row| row.get::<_, u32>(0)).unwrap();
        assert_eq!([of("nb"), of("it's")], [NUMERICS, NUMERICS + 1]);
    }
}
