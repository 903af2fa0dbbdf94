//! Saved results as the arguments of `plot` and `compare`.

use grundy::Game;
use grundy::frontend::{TimingRatios, Timings};

use crate::Answer;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::short;

/// `None` if none of the `words` is a result's file. It is an error if only some are.
pub fn open_results(words: &[String], context: &Context) -> Result<Option<Vec<Timings>>> {
    let open = |word: &String| match word.parse::<Game>() {
        Ok(_) => Ok(None),
        Err(_) => Timings::open(word.as_ref(), &context.options),
    };
    let results = words.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    match results.iter().position(Option::is_none) {
        Some(place) if results.iter().any(Option::is_some) => {
            Err(Failure::Usage(format!("{} is no result of `grundy bench`", short(&words[place]))))
        }
        _ => Ok(results.into_iter().collect()),
    }
}

pub fn compare_results(a: &Timings, b: &Timings, context: &Context) -> Result<Answer> {
    let ratios = a.against(b)?;
    context.print(&ratios, || {
        let TimingRatios { runs, differing, busy, unpaired, .. } = &ratios;
        let [a, b] = [a, b].map(|result| result.path.display());
        let mut lines = vec![
            format!("The speed of {b} as a multiple of that of {a}:"),
            format!("{:11} {:>7} {:>7}", "game", "threads", "ratio"),
        ];
        lines
            .extend(runs.iter().map(|run| {
                format!("{:11} {:7} {:6.2}x", short(&run.game), run.threads, run.ratio)
            }));
        lines.extend((*unpaired > 0).then(|| format!("Runs without a partner: {unpaired}.")));
        lines.extend(busy.then(|| "A machine was busy, so the ratios are doubtful.".into()));
        lines.push(match differing.is_empty() {
            true => "The checksums agree.".into(),
            false => format!("The checksums DIFFER for {}.", short(differing.join(", "))),
        });
        lines.join("\n")
    })?;
    Ok(ratios.checksums_agree.into())
}
