//! Pictures: of values against heaps, of a sweep's results, and of a benchmark's.

mod axis;
mod canvas;
mod chart;
mod draw;
mod heat;
mod picture;
mod speedups;
mod sweep;

use std::io::Write;
use std::ops::RangeBounds;
use std::path::{Path, PathBuf};

use crate::base::budget::Budget;
use crate::base::error::{At, Result, invalid};
use crate::base::setters::setters;
use crate::files::guard::Guarded;
use crate::generator::options::Options;
use crate::generator::sequence::{Source, Wanted};
use crate::generator::store::is_same_file;
use crate::tools::export::{Exported, serialize_path};
use crate::tools::sweep::Results;
use crate::tools::timings::Timings;
use canvas::Drawing;
use heat::HeatMap;
use picture::Picture;
use sweep::{Columns, Scatter};

/// A way to draw. It needs the `plot` feature.
///
/// A picture's path ends in `.png` or `.svg`. For `-`, SVG goes to standard output.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plot {
    /// In place of the usual title. An empty one leaves it out, as a figure with a caption needs.
    pub title: Option<String>,
    /// Of a sweep, the column to draw from left to right.
    pub x: Option<String>,
    /// Of a sweep, the column to draw upwards.
    pub y: Option<String>,
    /// Of a sweep, the column to show as a colour.
    pub color: Option<String>,
    /// As [`Export::force`](crate::Export::force).
    pub force: bool,
}

/// What a picture of a sweep shows.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct PlottedSweep {
    /// The number of games in the file.
    pub rows: u64,
    /// Those that have a number in both of the next two columns.
    pub shown: u64,
    /// The column drawn from left to right.
    pub x: String,
    /// The column drawn upwards.
    pub y: String,
    /// The column shown as a colour.
    pub color: Option<String>,
    /// The picture.
    #[serde(serialize_with = "serialize_path")]
    pub path: PathBuf,
}

impl Plot {
    /// With the usual title and axes.
    pub fn new() -> Self {
        Self::default()
    }

    setters!(
        title: impl Into<Option<String>>,
        x: impl Into<Option<String>>,
        y: impl Into<Option<String>>,
        color: impl Into<Option<String>>,
        force: bool,
    );

    /// Draws the values of `heaps`: a point for each, or else shades for how many have each value.
    /// The rare values and the start of a proved period are marked.
    ///
    /// A rule with two coordinates gets a square cell for each position, and `heaps` bounds both.
    pub fn values(
        &self,
        source: &mut dyn Source,
        heaps: impl RangeBounds<u64>,
        path: &Path,
    ) -> Result<Exported> {
        let heaps = Wanted::new(heaps)?.of(source)?;
        let page = Page::new(path, source.input_file(), self.force)?;
        let title = self.title.as_deref();
        let budget = source.budget().clone();
        source.check_has_all("a picture")?;
        if source.is_misere() {
            invalid!("a picture shows the values of normal play");
        }
        let drawing = match source.lattice_mut() {
            None => draw::drawing(&Picture::of(source, heaps.clone())?, title),
            Some(lattice) => {
                let game = lattice.game().clone();
                if let more @ 3.. = game.dimensions() {
                    invalid!("a picture shows heaps or two coordinates, and this rule has {more}");
                }
                HeatMap::of(&game, lattice.cuboid(heaps.clone())?, &budget)?.drawing(title)
            }
        };
        page.publish(&drawing, &budget)?;
        Ok(Exported::new(source, heaps, path))
    }

    /// Draws speed-up against threads.
    #[doc(hidden)]
    pub fn speedups(&self, results: &[Timings], path: &Path, options: &Options) -> Result<()> {
        if results.len() > speedups::MOST_RESULTS {
            invalid!("a picture tells up to {} results apart", speedups::MOST_RESULTS);
        }
        let input =
            results.iter().map(|result| &*result.path).find(|input| is_same_file(input, path));
        let page = Page::new(path, input, self.force)?;
        page.publish(&speedups::drawing(results, self.title.as_deref())?, &options.budget())
    }

    /// Whether `file` has a sweep's columns `game`, `status` and `period`, and so is one for
    /// [`Self::sweep`].
    #[doc(hidden)]
    pub fn is_sweep(file: &Path) -> bool {
        file.is_file() && Results::are_in(file, &Options::default().budget())
    }

    /// Draws the games in a sweep's `file`: by default their periods against their preperiods. If
    /// the family had one variable, the periods are drawn against that, and if it had two, as a map
    /// over them.
    pub fn sweep(&self, file: &Path, path: &Path, options: &Options) -> Result<PlottedSweep> {
        let budget = options.budget();
        let results = Results::open(file, &budget)?;
        let page = Page::new(path, Some(file), self.force)?;
        let columns =
            Columns::choose(&results, self.x.as_deref(), self.y.as_deref(), self.color.as_deref());
        let scatter = Scatter::read(results, &columns, &budget)?;
        let rows = scatter.games;
        let shown = scatter.shown();
        page.publish(&scatter.drawing(&columns, self.title.as_deref()), &budget)?;
        Ok(PlottedSweep {
            rows,
            shown,
            x: columns.x,
            y: columns.y,
            color: columns.colour,
            path: path.into(),
        })
    }
}

/// Where a picture goes. It is claimed before the work, so that a bad path fails early.
struct Page<'a> {
    path: &'a Path,
    is_png: bool,
    /// `None` for standard output.
    file: Option<Guarded>,
}

impl<'a> Page<'a> {
    fn new(path: &'a Path, input: Option<&Path>, force: bool) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self { path, is_png: false, file: None });
        }
        let is_png = match path
            .extension()
            .map(|extension| extension.to_string_lossy().to_lowercase())
            .as_deref()
        {
            Some("png") => true,
            Some("svg") => false,
            _ => invalid!(
                "the format of {} is unclear; name the picture FILE.png or FILE.svg",
                path.display()
            ),
        };
        Ok(Self { path, is_png, file: Some(Guarded::new(path, input, force)?) })
    }

    fn publish(self, drawing: &Drawing, budget: &Budget) -> Result<()> {
        let bytes =
            if self.is_png { drawing.png(budget.scratch()) } else { drawing.svg() }.at(self.path)?;
        let Some(replacement) = self.file else {
            let mut out = std::io::stdout().lock();
            return out.write_all(&bytes).and_then(|()| out.flush()).at("standard output");
        };
        replacement.save(&bytes)
    }
}
