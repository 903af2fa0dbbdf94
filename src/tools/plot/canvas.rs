//! Marks on a page, and the page as PNG or SVG, with a font of its own.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use plotters::style::RGBColor as Colour;

/// The usual page, in the units of every mark.
pub const WIDTH: f64 = 1200.0;
pub const HEIGHT: f64 = 700.0;
/// Pixels in a unit. The page is then 20 cm wide at 300 dots an inch.
const FINE_SCALE: u32 = 2;
pub const PIXELS_PER_UNIT: f64 = FINE_SCALE as f64;
const PIXELS_PER_METRE_AT_300_DPI: u32 = 11_811;
const FONT: &str = "sans-serif";
/// The mean width of the font's characters, as a share of its size, at most.
const CHARACTER_WIDTH: f64 = 0.55;

/// From the top left corner.
pub type Point = (f64, f64);

pub struct Drawing {
    /// The page's bottom right corner.
    pub size: Point,
    pub marks: Vec<Mark>,
}

/// Square cells, in rows from the top left.
pub struct Image {
    pub at: Point,
    pub side: f64,
    /// The cells in a row.
    pub width: usize,
    pub cells: Vec<Colour>,
}

pub enum Mark {
    Image(Image),
    Outline { corners: [Point; 2] },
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

impl Drawing {
    /// With less than `memory` to spare for the pixels, the picture has half the resolution.
    pub fn png(&self, memory: u64) -> io::Result<Vec<u8>> {
        let bytes = |scale: u32| 3 * (self.pixels(scale).0 * self.pixels(scale).1) as usize;
        let scale = if bytes(FINE_SCALE) as u64 <= memory { FINE_SCALE } else { 1 };
        let mut pixels = vec![0; bytes(scale)];
        let area = BitMapBackend::with_buffer(&mut pixels, self.pixels(scale)).into_drawing_area();
        Canvas { area, scale, draws_images: true }.paint(&self.marks).map_err(io::Error::other)?;
        encode_png(&pixels, self.pixels(scale), PIXELS_PER_METRE_AT_300_DPI * scale / FINE_SCALE)
    }

    pub fn svg(&self) -> io::Result<Vec<u8>> {
        let mut text = String::new();
        let area = SVGBackend::with_string(&mut text, self.pixels(FINE_SCALE)).into_drawing_area();
        let canvas = Canvas { area, scale: FINE_SCALE, draws_images: false };
        canvas.paint(&self.marks).map_err(io::Error::other)?;
        // A rectangle for each cell would take a hundred bytes. The image follows the background.
        let after_background = text.find("/>").map_or(0, |place| place + 2);
        for mark in &self.marks {
            if let Mark::Image(image) = mark {
                text.insert_str(after_background, &image.svg()?);
            }
        }
        // Its coordinates are whole numbers, so it is drawn large and shown at the size of the
        // page.
        let attributes = |(width, height)| format!(r#"width="{width}" height="{height}""#);
        let [large, shown] = [FINE_SCALE, 1].map(|scale| attributes(self.pixels(scale)));
        Ok(text.replacen(&large, &shown, 1).into_bytes())
    }

    fn pixels(&self, scale: u32) -> (u32, u32) {
        (self.size.0.ceil() as u32 * scale, self.size.1.ceil() as u32 * scale)
    }
}

impl Image {
    fn svg(&self) -> io::Result<String> {
        let size = (self.width as u32, (self.cells.len() / self.width) as u32);
        let pixels: Vec<u8> = self.cells.iter().flat_map(|cell| [cell.0, cell.1, cell.2]).collect();
        let data = BASE64_STANDARD.encode(encode_png(&pixels, size, PIXELS_PER_METRE_AT_300_DPI)?);
        let (across, down) = (f64::from(size.0) * self.side, f64::from(size.1) * self.side);
        let [x, y, width, height] =
            [self.at.0, self.at.1, across, down].map(|length| length * PIXELS_PER_UNIT);
        let place = format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#);
        let look = r#"image-rendering="optimizeSpeed" style="image-rendering:pixelated""#;
        Ok(format!("\n<image {place} {look} href=\"data:image/png;base64,{data}\"/>"))
    }
}

fn encode_png(pixels: &[u8], (width, height): (u32, u32), density: u32) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: density, yppu: density, unit }));
    encoder.write_header()?.write_image_data(pixels)?;
    Ok(file)
}

type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

struct Canvas<B: DrawingBackend> {
    area: DrawingArea<B, Shift>,
    scale: u32,
    draws_images: bool,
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
            Mark::Image(ref image) if self.draws_images => self.draw_image(image),
            Mark::Image(_) => Ok(()),
            Mark::Outline { corners } => {
                self.area.draw(&Rectangle::new(corners.map(|corner| self.pixel(corner)), BLACK))
            }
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

    fn draw_image(&self, Image { at, side, width, cells }: &Image) -> Drawn<B> {
        let edges = |start: f64, cell: usize| {
            self.pixels(start + cell as f64 * side)..self.pixels(start + (cell + 1) as f64 * side)
        };
        for (index, colour) in cells.iter().enumerate() {
            for y in edges(at.1, index / width) {
                edges(at.0, index % width)
                    .try_for_each(|x| self.area.draw_pixel((x, y), colour))?;
            }
        }
        Ok(())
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
