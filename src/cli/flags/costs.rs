//! The flags that say what mistakes cost.

use bakeoff::CostTable;

use crate::cli::exit::Usage;

#[derive(clap::Args)]
pub(crate) struct CostFlags {
    /// What it costs to get a row of this class wrong, where other mistakes cost 1; repeatable
    #[arg(long, value_name = "CLASS=N", value_parser = class_and_cost, allow_hyphen_values = true)]
    cost: Vec<(String, f64)>,
}

impl CostFlags {
    /// `None` if no cost was given.
    pub(crate) fn table(&self) -> Result<Option<CostTable>, Usage> {
        let mut table = CostTable::new();
        for (class, cost) in &self.cost {
            if table.entries().any(|(named, ..)| named == class) {
                return Err(Usage(format!("--cost names the class {class:?} twice; remove one")));
            }
            table = table.wrong(class, *cost);
        }
        Ok((!self.cost.is_empty()).then_some(table))
    }
}

/// A class may have an equals sign of its own, as `<=50K` does.
fn class_and_cost(text: &str) -> Result<(String, f64), String> {
    let expected = || "expected a class and a number, such as yes=10 or fraud=2.5".to_owned();
    let (class, cost) = text.rsplit_once('=').ok_or_else(expected)?;
    Ok((class.trim().to_owned(), cost.trim().parse().map_err(|_| expected())?))
}
