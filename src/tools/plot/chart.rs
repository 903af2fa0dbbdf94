//! A chart: a title, a legend, two labelled axes, and perhaps a scale of colours.

use super::axis::Axis;
use super::canvas::{Anchor, Colour, Drawing, HEIGHT, Mark, Point, WIDTH, text_width};

/// The sizes of type. They stay legible when the page is printed 12 cm wide.
const TITLE_SIZE: f64 = 28.0;
const LABEL_SIZE: f64 = 26.0;
const SMALL_SIZE: f64 = 22.0;
/// Between the parts of a chart, and around them all.
const GAP: f64 = 12.0;
const TICK_LEN: f64 = 6.0;
const MOST_TICKS: usize = 11;
const SCALE_WIDTH: f64 = 24.0;
/// Of a page that fits its data, and of its scale.
const LEAST_WIDTH: f64 = 800.0;
const LEAST_SCALE_HEIGHT: f64 = 300.0;
/// The room below the data.
const FOOT: f64 = LABEL_SIZE + SMALL_SIZE + 3.0 * GAP;
const SCALE_STEPS: u32 = 64;
const INK: Colour = Colour(0, 0, 0);
const GRID: Colour = Colour(232, 232, 232);
/// Colours of the viridis map, which keeps its order in grey print and for the colour-blind.
const RAMP: [Colour; 5] = [
    Colour(253, 231, 37),
    Colour(94, 201, 98),
    Colour(33, 145, 140),
    Colour(59, 82, 139),
    Colour(68, 1, 84),
];

/// For few values: white for 0, and then the scheme of Okabe and Ito, which suits the colour-blind,
/// with four of Tol's.
pub const PALETTE: [Colour; 12] = [
    Colour(255, 255, 255),
    Colour(0, 114, 178),
    Colour(230, 159, 0),
    Colour(0, 158, 115),
    Colour(204, 121, 167),
    Colour(86, 180, 233),
    Colour(213, 94, 0),
    Colour(240, 228, 66),
    Colour(51, 34, 136),
    Colour(153, 153, 51),
    Colour(136, 34, 85),
    Colour(0, 0, 0),
];

/// The colour at a `share` of the way through some `colours`.
pub fn blend(colours: &[Colour], share: f64) -> Colour {
    let place = share.clamp(0.0, 1.0) * (colours.len() - 1) as f64;
    let index = (place as usize).min(colours.len() - 2);
    let mix = |from: u8, to: u8| {
        (f64::from(from) + (f64::from(to) - f64::from(from)) * (place - index as f64)) as u8
    };
    let [from, to] = [colours[index], colours[index + 1]];
    Colour(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}

/// The colour that the `scale` gives to `number`.
pub fn colour_of(scale: &Axis, number: i128) -> Colour {
    blend(&RAMP, scale.share(number))
}

/// How a kind of thing is shown.
#[derive(Clone, Copy)]
pub enum Symbol {
    Dot(Colour),
    Triangle(Colour),
    Square(Colour),
    Line(Colour),
    Outline,
}

impl Symbol {
    pub fn at(self, (x, y): Point, radius: f64) -> Mark {
        match self {
            Self::Dot(colour) => Mark::Dot { at: (x, y), radius, colour },
            Self::Triangle(colour) => Mark::Triangle { at: (x, y), radius, colour },
            Self::Square(colour) => {
                Mark::Box { corners: [(x - radius, y - radius), (x + radius, y + radius)], colour }
            }
            Self::Outline => {
                Mark::Outline { corners: [(x - radius, y - radius), (x + radius, y + radius)] }
            }
            Self::Line(colour) => Mark::Line {
                ends: [(x, y - 2.0 * radius), (x, y + 2.0 * radius)],
                width: 2.0,
                colour,
            },
        }
    }
}

/// All of a chart but its data.
pub struct Layout {
    /// An empty one takes no room.
    pub title: String,
    pub legend: Vec<(Symbol, String)>,
    pub x: Axis,
    pub y: Axis,
    pub colours: Option<Axis>,
    /// The width and height of the data, if the page is to fit them and not they the page.
    pub area: Option<Point>,
}

pub struct Chart {
    pub layout: Layout,
    pub marks: Vec<Mark>,
    width: f64,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Chart {
    /// Draws the `layout`. The data go on top of its marks.
    pub fn new(layout: Layout) -> Self {
        let height = layout.area.map_or(HEIGHT, |area| area.1);
        let y_ticks = upright_ticks(&layout.y, height);
        let left = (LABEL_SIZE + 3.0 * GAP + TICK_LEN + widest(&y_ticks)).ceil();
        let beside = if layout.colours.is_some() { 170.0 } else { 50.0 };
        let width = layout.area.map_or(WIDTH, |area| (left + area.0 + beside).max(LEAST_WIDTH));
        let (right, bottom) = (width - 2.0 * GAP, HEIGHT - FOOT);
        let mut chart = Self { marks: Vec::new(), width, left, right, top: GAP, bottom, layout };
        chart.draw_title();
        chart.draw_legend();
        chart.top += GAP;
        if chart.layout.area.is_some() {
            let least = if chart.layout.colours.is_some() { LEAST_SCALE_HEIGHT } else { 0.0 };
            chart.bottom = chart.top + height.max(least);
        }
        chart.draw_colour_scale();
        if let Some(area) = chart.layout.area {
            (chart.right, chart.top) = (left + area.0, chart.bottom - area.1);
        }
        chart.draw_x_axis();
        chart.draw_y_axis(y_ticks);
        chart.draw_frame();
        chart
    }

    pub fn finish(self) -> Drawing {
        Drawing { size: (self.width, self.bottom + FOOT), marks: self.marks }
    }

    /// The point at these shares of the two axes.
    pub fn point(&self, x: f64, y: f64) -> Point {
        (self.left + x * (self.right - self.left), self.bottom - y * (self.bottom - self.top))
    }

    pub fn point_of(&self, x: i128, y: i128) -> Point {
        self.point(self.layout.x.share(x), self.layout.y.share(y))
    }

    fn write(&mut self, at: Point, text: String, size: f64, anchor: Anchor) {
        self.marks.push(Mark::Text { at, text, size, anchor });
    }

    fn rule(&mut self, ends: [Point; 2], colour: Colour) {
        self.marks.push(Mark::Line { ends, width: 1.0, colour });
    }

    /// Data that fill their area have no grid.
    fn grid_line(&mut self, ends: [Point; 2]) {
        if self.layout.area.is_none() {
            self.rule(ends, GRID);
        }
    }

    fn draw_title(&mut self) {
        let title = self.layout.title.clone();
        if !title.is_empty() {
            let size = TITLE_SIZE.min((self.width - 2.0 * GAP) / text_width(&title, 1.0));
            self.write(
                (self.width / 2.0, self.top + TITLE_SIZE / 2.0),
                title,
                size,
                Anchor::Middle,
            );
            self.top += TITLE_SIZE + GAP;
        }
    }

    /// It stands above the data, so that it hides none.
    fn draw_legend(&mut self) {
        let mut x = self.left;
        for (symbol, text) in std::mem::take(&mut self.layout.legend) {
            let width = SMALL_SIZE + text_width(&text, SMALL_SIZE);
            if x > self.left && x + width > self.width {
                x = self.left;
                self.top += SMALL_SIZE + GAP / 2.0;
            }
            let y = self.top + SMALL_SIZE / 2.0;
            self.marks.push(symbol.at((x + GAP / 2.0, y), GAP / 2.0));
            self.write((x + SMALL_SIZE, y), text, SMALL_SIZE, Anchor::Start);
            x += width + 3.0 * GAP;
        }
        self.top += if x > self.left { SMALL_SIZE } else { 0.0 };
    }

    fn draw_colour_scale(&mut self) {
        let Some(scale) = self.layout.colours.take() else { return };
        let ticks = upright_ticks(&scale, self.bottom - self.top);
        let right = self.width - LABEL_SIZE - 3.0 * GAP - widest(&ticks);
        let left = right - SCALE_WIDTH;
        for step in 0..SCALE_STEPS {
            let [low, high] = [step, step + 1].map(|step| f64::from(step) / f64::from(SCALE_STEPS));
            let corners = [(left, self.point(0.0, high).1), (right, self.point(0.0, low).1)];
            self.marks.push(Mark::Box { corners, colour: blend(&RAMP, low.midpoint(high)) });
        }
        for (number, text) in ticks {
            let y = self.point(0.0, scale.share(number)).1;
            self.rule([(right, y), (right + TICK_LEN, y)], INK);
            self.write((right + GAP, y), text, SMALL_SIZE, Anchor::Start);
        }
        let middle = self.top.midpoint(self.bottom);
        self.write(
            (self.width - GAP - LABEL_SIZE / 2.0, middle),
            scale.label.clone(),
            LABEL_SIZE,
            Anchor::Upright,
        );
        self.right = left - 2.0 * GAP;
        self.layout.colours = Some(scale);
    }

    fn draw_x_axis(&mut self) {
        let len = self.right - self.left;
        let fit = |ticks: &[_]| {
            ticks.len() <= MOST_TICKS && ticks.len() as f64 * (widest(ticks) + 2.0 * GAP) <= len
        };
        let ticks = self.layout.x.ticks(fit);
        // The last label may stand at the very end.
        if self.layout.area.is_none() {
            self.right = self.right.min(self.width - GAP - widest(&ticks) / 2.0);
        }
        for (number, text) in ticks {
            let x = self.point(self.layout.x.share(number), 0.0).0;
            self.grid_line([(x, self.top), (x, self.bottom)]);
            self.rule([(x, self.bottom), (x, self.bottom + TICK_LEN)], INK);
            let within_page = x.max(GAP + text_width(&text, SMALL_SIZE) / 2.0);
            self.write(
                (within_page, self.bottom + GAP + SMALL_SIZE / 2.0),
                text,
                SMALL_SIZE,
                Anchor::Middle,
            );
        }
        let at = (self.left.midpoint(self.right), self.bottom + FOOT - GAP - LABEL_SIZE / 2.0);
        self.write(at, self.layout.x.label.clone(), LABEL_SIZE, Anchor::Middle);
    }

    fn draw_y_axis(&mut self, ticks: Vec<(i128, String)>) {
        for (number, text) in ticks {
            let y = self.point(0.0, self.layout.y.share(number)).1;
            self.grid_line([(self.left, y), (self.right, y)]);
            self.rule([(self.left - TICK_LEN, y), (self.left, y)], INK);
            self.write((self.left - GAP, y), text, SMALL_SIZE, Anchor::End);
        }
        let at = (GAP + LABEL_SIZE / 2.0, self.top.midpoint(self.bottom));
        self.write(at, self.layout.y.label.clone(), LABEL_SIZE, Anchor::Upright);
    }

    fn draw_frame(&mut self) {
        self.rule([(self.left, self.top), (self.left, self.bottom)], INK);
        self.rule([(self.left, self.bottom), (self.right, self.bottom)], INK);
    }
}

fn upright_ticks(axis: &Axis, height: f64) -> Vec<(i128, String)> {
    axis.ticks(|ticks| ticks.len() <= MOST_TICKS.min((height / (SMALL_SIZE + GAP)) as usize))
}

fn widest(ticks: &[(i128, String)]) -> f64 {
    ticks.iter().map(|(_, text)| text_width(text, SMALL_SIZE)).fold(0.0, f64::max)
}
