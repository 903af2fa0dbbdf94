//! Marks on a page, and the page as PNG or SVG, with a font of its own.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use plotters::style::RGBColor as Colour;

/// The page, in the units of every mark.
pub const WIDTH: f64 = 1200.0;
pub const HEIGHT: f64 = 700.0;
/// Pixels in a unit. The page is then 20 cm wide at 300 dots an inch.
const FINE_SCALE: u32 = 2;
const PIXELS_PER_METRE_AT_300_DPI: u32 = 11_811;
const FONT: &str = "sans-serif";
/// The mean width of the font's characters, as a share of its size, at most.
const CHARACTER_WIDTH: f64 = 0.55;

/// From the top left corner.
pub type Point = (f64, f64);

pub enum Mark {
    Dot { at: Point, radius: f64, colour: Colour },
    Triangle { at: Point, radius: f64, colour: Colour },
    Box { corners: [Point; 2], colour: Colour },
    Line { ends: [Point; 2], width: f64, colour: Colour },
    Text { at: Point, text: String, size: f64, anchor: Anchor },
}

/// Which part of a text stands at its point.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that runs upwards.
    Upright,
}

pub fn text_width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * size * CHARACTER_WIDTH
}

/// With less than `memory` to spare for the pixels, the picture has half the resolution.
pub fn png(marks: &[Mark], memory: u64) -> io::Result<Vec<u8>> {
    let bytes = |scale: u32| 3 * (size(scale).0 * size(scale).1) as usize;
    let scale = if bytes(FINE_SCALE) as u64 <= memory { FINE_SCALE } else { 1 };
    let mut pixels = vec![0; bytes(scale)];
    let area = BitMapBackend::with_buffer(&mut pixels, size(scale)).into_drawing_area();
    Canvas { area, scale }.paint(marks).map_err(io::Error::other)?;

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size(scale).0, size(scale).1);
    encoder.set_color(png::ColorType::Rgb);
    let density = PIXELS_PER_METRE_AT_300_DPI * scale / FINE_SCALE;
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: density,
        yppu: density,
        unit: png::Unit::Meter,
    }));
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(file)
}

pub fn svg(marks: &[Mark]) -> io::Result<Vec<u8>> {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, size(FINE_SCALE)).into_drawing_area();
    Canvas { area, scale: FINE_SCALE }.paint(marks).map_err(io::Error::other)?;
    // Its coordinates are whole numbers, so it is drawn large and shown at the size of the page.
    let attributes = |(width, height)| format!(r#"width="{width}" height="{height}""#);
    Ok(text.replacen(&attributes(size(FINE_SCALE)), &attributes(size(1)), 1).into_bytes())
}

fn size(scale: u32) -> (u32, u32) {
    (WIDTH as u32 * scale, HEIGHT as u32 * scale)
}

type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

struct Canvas<B: DrawingBackend> {
    area: DrawingArea<B, Shift>,
    scale: u32,
}

impl<B: DrawingBackend> Canvas<B> {
    fn paint(self, marks: &[Mark]) -> Drawn<B> {
        // The bundled font is a valid one.
        let _ = plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular());
        self.area.fill(&WHITE)?;
        marks.iter().try_for_each(|mark| self.draw(mark))?;
        self.area.present()
    }

    fn pixels(&self, length: f64) -> i32 {
        (length * f64::from(self.scale)).round() as i32
    }

    fn pixel(&self, (x, y): Point) -> (i32, i32) {
        (self.pixels(x), self.pixels(y))
    }

    fn draw(&self, mark: &Mark) -> Drawn<B> {
        match *mark {
            Mark::Dot { at, radius, colour } => {
                self.area.draw(&Circle::new(self.pixel(at), self.pixels(radius), colour.filled()))
            }
            Mark::Triangle { at: (x, y), radius, colour } => {
                let corners = [(0.0, -1.3), (-1.15, 0.75), (1.15, 0.75)];
                let corners = corners
                    .map(|(right, down)| self.pixel((x + right * radius, y + down * radius)));
                self.area.draw(&Polygon::new(corners, colour.filled()))
            }
            Mark::Box { corners, colour } => self
                .area
                .draw(&Rectangle::new(corners.map(|corner| self.pixel(corner)), colour.filled())),
            Mark::Line { ends, width, colour } => {
                let style = colour.stroke_width(self.pixels(width).max(1) as u32);
                self.area.draw(&PathElement::new(ends.map(|end| self.pixel(end)), style))
            }
            Mark::Text { at, ref text, size, anchor } => self.write(at, text, size, anchor),
        }
    }

    fn write(&self, at: Point, text: &str, size: f64, anchor: Anchor) -> Drawn<B> {
        let (part, turn) = match anchor {
            Anchor::Start => (HPos::Left, FontTransform::None),
            Anchor::Middle => (HPos::Center, FontTransform::None),
            Anchor::End => (HPos::Right, FontTransform::None),
            Anchor::Upright => (HPos::Center, FontTransform::Rotate270),
        };
        let font = (FONT, self.pixels(size)).into_font().transform(turn);
        // XML has no way to write these characters.
        let text =
            text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        self.area.draw_text(
            &text,
            &TextStyle::from(font).pos(Pos::new(part, VPos::Center)),
            self.pixel(at),
        )
    }
}
