//! Colours that readers with colour blindness can tell apart, backed by shapes and dashes.

/// Okabe and Ito's palette without its yellow, then colours of Paul Tol's, which are dashed.
const COLOURS: [&str; 16] = [
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#000000", "#999933",
    "#882255", "#777777", "#332288", "#117733", "#aa4499", "#44aa99", "#661100", "#ddcc77",
];
const SOLID: usize = 7;

/// Viridis without its palest end, for quantities that have an order.
const RAMP: [&str; 8] =
    ["#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#90d743", "#d8c919"];

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Circle,
    Square,
    Up,
    Diamond,
    Down,
}

impl Shape {
    /// About the marker's centre. A circle has none.
    pub(super) fn corners(self, radius: f64) -> Option<Vec<[f64; 2]>> {
        let (r, tip, base) = (radius, 1.25 * radius, 0.75 * radius);
        match self {
            Self::Circle => None,
            Self::Square => Some(vec![[-r, -r], [-r, r], [r, r], [r, -r]]),
            Self::Up => Some(vec![[0.0, -tip], [-tip, base], [tip, base]]),
            Self::Diamond => Some(vec![[0.0, -tip], [-tip, 0.0], [0.0, tip], [tip, 0.0]]),
            Self::Down => Some(vec![[0.0, tip], [tip, -base], [-tip, -base]]),
        }
    }
}

/// How one series is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Ink {
    pub(super) colour: &'static str,
    pub(super) shape: Shape,
    pub(super) dashed: bool,
}

impl Ink {
    /// For what belongs to no model.
    pub(crate) const NEUTRAL: Self = Self { colour: "#8a94a0", shape: Shape::Circle, dashed: true };
    pub(crate) const TEXT: Self =
        Self { colour: super::canvas::TEXT, dashed: false, ..Self::NEUTRAL };
    pub(crate) const RAMP_STEPS: usize = RAMP.len();

    pub(crate) fn nth(index: usize) -> Self {
        let shapes = [Shape::Circle, Shape::Square, Shape::Up, Shape::Diamond, Shape::Down];
        Self {
            colour: COLOURS[index % COLOURS.len()],
            shape: shapes[index % shapes.len()],
            dashed: index >= SOLID,
        }
    }

    /// For the `index`th of `count` ordered levels.
    pub(crate) fn ramp(index: usize, count: usize) -> Self {
        let step = index * (RAMP.len() - 1) / count.saturating_sub(1).max(1);
        Self { colour: RAMP[step], dashed: false, ..Self::nth(index) }
    }

    /// Whether white is easier to read on it than black.
    pub(super) fn is_dark(self) -> bool {
        let [red, green, blue] = channels(self.colour);
        0.299 * red + 0.587 * green + 0.114 * blue < 135.0
    }
}

/// The red, green and blue of `#rgb` or `#rrggbb`, from 0 to 255.
pub(super) fn channels(colour: &str) -> [f64; 3] {
    let digits = (colour.len() - 1) / 3;
    [0, 1, 2].map(|channel| {
        let hex = colour[1 + channel * digits..][..digits].repeat(2 / digits);
        u8::from_str_radix(&hex, 16).map_or(0.0, f64::from)
    })
}

/// The models that the charts show, each with the one ink that it has throughout.
pub(crate) struct Palette {
    models: Vec<String>,
}

impl Palette {
    pub(crate) const SIZE: usize = COLOURS.len();

    /// The most models in a chart or a table that has a line or a column for each.
    pub(crate) const MAX_NAMED: usize = 40;

    /// Takes the first [`Palette::SIZE`] models.
    pub(crate) fn new(models: impl IntoIterator<Item = String>) -> Self {
        Self { models: models.into_iter().take(Self::SIZE).collect() }
    }

    fn position(&self, model: &str) -> Option<usize> {
        self.models.iter().position(|name| name == model)
    }

    pub(crate) fn ink(&self, model: &str) -> Option<Ink> {
        self.position(model).map(Ink::nth)
    }

    /// For a chart that names each model beside its mark, and so needs no ink to tell them apart.
    pub(crate) fn ink_or_grey(&self, model: &str) -> Ink {
        self.ink(model).unwrap_or(Ink::NEUTRAL)
    }

    /// The same as [`Palette::shown`], in the order that every legend has.
    pub(crate) fn in_order<'a, T>(
        &self,
        items: &'a [T],
        model: impl Fn(&T) -> &str,
    ) -> Vec<(&'a T, Ink)> {
        let mut shown = self.shown(items, &model);
        shown.sort_by_key(|(item, _)| self.position(model(item)));
        shown
    }

    /// Those of `items` whose model is shown, each with its ink.
    pub(crate) fn shown<'a, T>(
        &self,
        items: &'a [T],
        model: impl Fn(&T) -> &str,
    ) -> Vec<(&'a T, Ink)> {
        items.iter().filter_map(|item| Some((item, self.ink(model(item))?))).collect()
    }
}
