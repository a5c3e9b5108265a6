//! How an interface names options, so that a message can speak to each user in their own terms.

/// Spells the options that a message mentions. Each is known by its key in a campaign.
///
/// ```
/// use bakeoff_data::{Keys, Vocabulary};
///
/// struct Flags;
///
/// impl Vocabulary for Flags {
///     fn option(&self, key: &str) -> String {
///         format!("--{}", key.replace('_', "-"))
///     }
///
///     fn setting(&self, key: &str, value: &str) -> String {
///         format!("{} {value}", self.option(key))
///     }
/// }
///
/// assert_eq!(Flags.setting("order_by", "day"), "--order-by day");
/// assert_eq!(Keys.setting("order_by", "day"), "`order_by = \"day\"`");
/// ```
pub trait Vocabulary {
    /// The option's name.
    fn option(&self, key: &str) -> String;

    /// The option with a value, as the user would write it.
    fn setting(&self, key: &str, value: &str) -> String;
}

/// Options by their keys, as a campaign file and the Rust interface name them.
#[derive(Clone, Copy, Debug)]
pub struct Keys;

impl Vocabulary for Keys {
    fn option(&self, key: &str) -> String {
        format!("`{key}`")
    }

    fn setting(&self, key: &str, value: &str) -> String {
        // Bare, `007` would not be TOML, and `1.10` would be read as 1.1.
        let is_number =
            value.parse::<f64>().is_ok_and(|x| x.abs() < 1e15 && x.to_string() == value);
        let is_bare = is_number || value.parse::<bool>().is_ok();
        if is_bare { format!("`{key} = {value}`") } else { format!("`{key} = {value:?}`") }
    }
}
