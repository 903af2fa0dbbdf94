//! Imports point one way, so that each part can be read without the parts that use it.
//!
//! Test code is exempt. A module may use what its parent defines: the rule is about siblings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each folder may import only from those before it.
const LAYERS: [&str; 6] = ["base", "game", "generator", "files", "tools", "internals"];

/// A module, or an item in one, from the root of its crate.
type ItemPath = Vec<String>;

/// The paths that each module of a crate names.
struct Crate(BTreeMap<ItemPath, Vec<ItemPath>>);

impl Crate {
    fn read(root: &str) -> Self {
        let mut modules = Self(BTreeMap::new());
        modules.read_module(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root), Vec::new());
        modules
    }

    fn read_module(&mut self, file: &Path, module: ItemPath) {
        let words = words_of(&fs::read_to_string(file).unwrap());
        let declared = words.windows(3).filter(|words| words[0] == "mod" && words[2] == ";");
        let children: Vec<&String> = declared.map(|words| &words[1]).collect();
        let mut paths = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let starts_path = words.get(at + 1).is_some_and(|next| next == "::")
                && words[..at].last().is_none_or(|before| before != "::");
            if starts_path && (word == "crate" || word == "super" || children.contains(&word)) {
                read_paths(&mut &words[at..], module.clone(), &mut paths);
            }
        }
        for child in children.into_iter().filter(|child| *child != "tests") {
            let plain = file.with_file_name(format!("{child}.rs"));
            let nested = file.with_file_name(child).join("mod.rs");
            let path = [&module[..], std::slice::from_ref(child)].concat();
            self.read_module(if plain.exists() { &plain } else { &nested }, path);
        }
        self.0.insert(module, paths);
    }

    /// The module that defines what `path` names, through any re-exports.
    fn home_of(&self, path: &[String]) -> ItemPath {
        let len = (0..=path.len()).rfind(|&len| self.0.contains_key(&path[..len])).unwrap();
        let (module, name) = (&path[..len], path.get(len));
        let is_from_child = |other: &&ItemPath| other.starts_with(module) && other.len() > len + 1;
        match self.0[module].iter().filter(is_from_child).find(|other| other.last() == name) {
            Some(original) => self.home_of(original),
            None => module.to_vec(),
        }
    }

    /// Each pair of siblings of which the first, or a module within it, uses the second.
    fn uses_among_siblings(&self) -> BTreeSet<(ItemPath, ItemPath)> {
        let mut uses = BTreeSet::new();
        for (module, paths) in &self.0 {
            for home in paths.iter().map(|path| self.home_of(path)) {
                if let Some(fork) = module.iter().zip(&home).position(|(one, other)| one != other) {
                    uses.insert((module[..=fork].to_vec(), home[..=fork].to_vec()));
                }
            }
        }
        uses
    }

    /// The uses that lie on a circle, or between two.
    fn circles(&self) -> Vec<String> {
        let mut uses = self.uses_among_siblings();
        loop {
            let (users, used): (BTreeSet<_>, BTreeSet<_>) = uses.iter().cloned().unzip();
            let count = uses.len();
            uses.retain(|(from, to)| used.contains(from) && users.contains(to));
            if uses.len() == count {
                let show = |(from, to): &(ItemPath, ItemPath)| {
                    format!("{} uses {}", from.join("::"), to.join("::"))
                };
                return uses.iter().map(show).collect();
            }
        }
    }
}

/// The names and signs of a source file, without its comments and its module of tests.
fn words_of(source: &str) -> Vec<String> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut words: Vec<String> = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        let mut before = ' ';
        for character in line.chars() {
            let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
            if is_in_name(before) && is_in_name(character) || [before, character] == [':', ':'] {
                words.last_mut().unwrap().push(character);
            } else if !character.is_whitespace() {
                words.push(character.into());
            }
            before = character;
        }
    }
    words
}

/// Reads a path such as `a::{b, c::d}` from the start of `words`, and adds each of its branches.
fn read_paths(words: &mut &[String], mut path: ItemPath, paths: &mut Vec<ItemPath>) {
    while let Some(word) = words.split_off_first() {
        match word.as_str() {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "self" | "*" => {}
            "{" => {
                while words[0] != "}" {
                    read_paths(words, path.clone(), paths);
                    let rest = words.iter().position(|word| word == "," || word == "}").unwrap();
                    *words = &words[rest + usize::from(words[rest] == ",")..];
                }
                words.split_off_first();
                return;
            }
            name => path.push(name.into()),
        }
        if words.first().is_none_or(|next| next != "::") {
            break;
        }
        words.split_off_first();
    }
    paths.push(path);
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let layer = |module: &ItemPath| LAYERS.iter().position(|name| *name == module[0]).unwrap();
    let uses = Crate::read("src/lib.rs").uses_among_siblings();
    let among_layers: Vec<_> = uses.iter().filter(|(from, _)| from.len() == 1).collect();
    assert!(among_layers.len() >= 10, "{among_layers:?}");
    for (from, to) in among_layers {
        assert!(layer(to) < layer(from), "{from:?} uses {to:?}");
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let roots = ["src/lib.rs", "src/bin/grundy/main.rs", "src/bin/grundy-check/main.rs"];
    let circles = roots.map(|root| Crate::read(root).circles()).concat();
    assert!(circles.is_empty(), "{circles:#?}");
}
