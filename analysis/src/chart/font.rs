//! DejaVu Sans, of which each PDF embeds the letters that it uses.

use std::collections::BTreeMap;

use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;
use ttf_parser::{Face, GlyphId};
use unicode_normalization::UnicodeNormalization;

use crate::words::{in_ascii, printable};

const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

pub(super) struct Font {
    face: Face<'static>,
    subset: GlyphRemapper,
    /// By glyph of the subset, so that the text can be searched and copied.
    letters: BTreeMap<u16, char>,
}

impl Font {
    pub(super) fn new() -> Self {
        let face = Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is sound");
        Self { face, subset: GlyphRemapper::new(), letters: BTreeMap::new() }
    }

    /// The text as glyphs of the subset, and its width in ems. What the font lacks is spelled in ASCII.
    pub(super) fn encode(&mut self, text: &str) -> (Vec<u8>, f64) {
        let spelled = |letter: char| match self.face.glyph_index(letter) {
            Some(_) => letter.to_string(),
            None => in_ascii(letter).to_owned(),
        };
        let text: String = printable(text).nfc().map(spelled).collect();
        let (mut bytes, mut ems) = (Vec::new(), 0.0);
        for letter in text.chars() {
            let glyph = self.face.glyph_index(letter).unwrap_or_default();
            let code = self.subset.remap(glyph.0);
            self.letters.entry(code).or_insert(letter);
            bytes.extend(code.to_be_bytes());
            ems += f64::from(self.advance(glyph)) / 1000.0;
        }
        (bytes, ems)
    }

    /// Writes the font's objects, with ids from `next` on, and returns the one that a page names.
    pub(super) fn embed(&self, pdf: &mut Pdf, next: &mut Ref) -> Ref {
        let [font, descendant, descriptor, file, to_unicode] = [(); 5].map(|()| next.bump());
        let name = self.name();
        let name = Name(name.as_bytes());
        pdf.type0_font(font)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(descendant)
            .to_unicode(to_unicode);
        pdf.cid_font(descendant)
            .subtype(CidFontType::Type2)
            .base_font(name)
            .system_info(IDENTITY)
            .font_descriptor(descriptor)
            .cid_to_gid_map_predefined(Name(b"Identity"))
            .widths()
            .consecutive(0, self.subset.remapped_gids().map(|old| self.advance(GlyphId(old))));

        let (bounds, scaled) =
            (self.face.global_bounding_box(), |units: i16| self.thousandths(units.into()));
        let [left, bottom, right, top] =
            [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max].map(scaled);
        pdf.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(scaled(self.face.ascender()))
            .descent(scaled(self.face.descender()))
            .cap_height(scaled(self.face.capital_height().unwrap_or(self.face.ascender())))
            .stem_v(90.0)
            .font_file2(file);
        let program = subsetter::subset(dejavu::sans::regular(), 0, &self.subset)
            .expect("the built-in font is sound");
        pdf.stream(file, &program).pair(Name(b"Length1"), program.len() as i32);

        let mut letters = UnicodeCmap::new(Name(b"Letters"), IDENTITY);
        for (&code, &letter) in &self.letters {
            letters.pair(code, letter);
        }
        pdf.cmap(to_unicode, &letters.finish());
        font
    }

    /// Different subsets need different tags, as a paper holds many of them.
    fn name(&self) -> String {
        let mix = |hash: u32, glyph: u16| hash.wrapping_mul(31).wrapping_add(glyph.into());
        let hash = self.subset.remapped_gids().fold(0, mix);
        let tag = (0..6).map(|place| char::from(b'A' + (hash / 26u32.pow(place) % 26) as u8));
        format!("{}+DejaVuSans", tag.collect::<String>())
    }

    fn advance(&self, glyph: GlyphId) -> f32 {
        self.thousandths(self.face.glyph_hor_advance(glyph).unwrap_or(0).into())
    }

    fn thousandths(&self, units: f32) -> f32 {
        (1000.0 * units / f32::from(self.face.units_per_em())).round()
    }
}

/// Whether a PDF shows the letter as it is.
pub(crate) fn is_in_font(letter: char) -> bool {
    letter.is_ascii() || Font::new().face.glyph_index(letter).is_some()
}
