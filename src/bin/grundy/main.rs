//! The command line: arguments and printing, a file for each command. Nothing else prints or sees
//! signals.

mod arguments;
mod bench;
mod compare;
mod context;
mod count;
mod failure;
mod genus;
mod graph;
mod info;
mod limits;
mod list;
mod options;
mod output;
mod period;
mod plot;
mod quotient;
mod signals;
mod solution;
mod solve;
mod stats;
mod sweep;
mod table;
mod units;
mod verify;
mod watcher;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use grundy::Progress;

use context::{Context, GlobalOptions};
use failure::{Failure, Result};

const EXAMPLES: &str = "\
Games:
  0.137  4.7  0.3F  0.6[1]  4!.0    take-and-break codes
  sub:1,3,4  sub:3..14  sub:squares  subtraction sets
  allbut:2,3,7                       any move but these
  nim  kayles  grundy  wythoff       names
  'rule: n-d for d in divisors(n)'   a rule of your own; rule:@FILE reads one
  'rule(a, b): (a-1, b); (a, b/2)'   a rule with coordinates
  FILE.grundy                        a table written earlier, or a checkpoint

Examples:
  grundy table kayles -n 100 --format grid
  grundy table 0.161 -n 1e7 -o t.grundy
  grundy period 0.354
  grundy solve kayles 12 7 + nim 5

Exit status: 0 done, 1 the answer is no, 2 error. After a signal the run says what it saved.";

/// Sprague-Grundy tables, proved periods and winning moves of impartial games
#[derive(Parser)]
#[command(name = "grundy", version, after_help = EXAMPLES, max_term_width = 100)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: GlobalOptions,
}

#[derive(Subcommand)]
enum Command {
    Table(table::Table),
    Period(period::FindPeriod),
    Stats(stats::Stats),
    List(list::List),
    Info(info::Describe),
    Solve(solve::Solve),
    Options(options::ShowOptions),
    Count(count::Count),
    Quotient(quotient::FindQuotient),
    Genus(genus::ShowGenus),
    Graph(graph::SolveGraph),
    Compare(compare::Compare),
    Verify(verify::Verify),
    Sweep(sweep::Sweep),
    Plot(plot::Plot),
    Bench(bench::Bench),
    /// Print a completion script for a shell
    #[command(after_help = "Examples:\n  grundy completions bash > \
                            ~/.local/share/bash-completion/completions/grundy")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// How a command that had no error ends.
#[derive(Clone, Copy)]
enum Answer {
    Yes,
    No,
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

impl Command {
    fn run(self, context: &Context) -> Result<Answer> {
        if context.thread_counts.len() > 1 && !matches!(self, Self::Bench(_)) {
            return Err(Failure::Usage(
                "only `bench` takes several numbers of threads; give -j one".into(),
            ));
        }
        match self {
            Self::Table(command) => command.run(context),
            Self::Period(command) => command.run(context),
            Self::Stats(command) => command.run(context),
            Self::List(command) => command.run(context),
            Self::Info(command) => command.run(context),
            Self::Solve(command) => command.run(context),
            Self::Options(command) => command.run(context),
            Self::Count(command) => command.run(context),
            Self::Quotient(command) => command.run(context),
            Self::Genus(command) => command.run(context),
            Self::Graph(command) => command.run(context),
            Self::Compare(command) => command.run(context),
            Self::Verify(command) => command.run(context),
            Self::Sweep(command) => command.run(context),
            Self::Plot(command) => command.run(context),
            Self::Bench(command) => command.run(context),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut CommandLine::command(), "grundy", &mut script);
                output::print(String::from_utf8_lossy(&script).trim_end()).map(|()| Answer::Yes)
            }
        }
    }
}

fn main() -> ExitCode {
    limits::report_system_limits();
    let CommandLine { command, options } = CommandLine::parse();
    let progress = Progress::default();
    let outcome = Context::new(options, progress.clone())
        .and_then(|context| command.run(&context).inspect(|_| context.warn_if_unwatched()));
    let status = match outcome {
        Ok(Answer::Yes) => 0,
        Ok(Answer::No) => 1,
        Err(failure) => report(&failure, &progress),
    };
    signals::die_if_signalled();
    ExitCode::from(status)
}

/// Says why the command failed and what it saved, and returns the exit status.
fn report(failure: &Failure, progress: &Progress) -> u8 {
    // A terminal that has hung up takes no more output.
    if failure.is_interruption()
        || matches!(failure, Failure::Output(_)) && signals::was_signalled()
    {
        signals::say_interrupted(progress);
    } else if failure.is_closed_pipe() {
        // As if SIGPIPE had ended the process.
        return 141;
    } else {
        output::note(format_args!("error: {failure}"));
        progress
            .saved()
            .iter()
            .for_each(|saved| output::note(format_args!("{}.", saved.description)));
    }
    2
}
